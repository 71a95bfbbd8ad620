/** Reads an index for what posting files lack: stored documents, and Lucene's own scores. */
package count2query.tools;
