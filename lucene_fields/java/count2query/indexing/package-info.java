/** Writes segments from postings that Python has sorted, and joins them into one index. */
package count2query.indexing;
