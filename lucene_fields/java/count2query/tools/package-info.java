/** What explain, export and rerank need of an index. */
package count2query.tools;
