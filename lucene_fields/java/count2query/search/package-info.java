/** Finds the exact top k, faster than a stock searcher does. */
package count2query.search;
