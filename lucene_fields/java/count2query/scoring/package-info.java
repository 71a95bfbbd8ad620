/** The score, and the query that carries it into any Lucene searcher. */
package count2query.scoring;
