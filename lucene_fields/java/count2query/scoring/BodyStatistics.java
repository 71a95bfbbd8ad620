package count2query.scoring;

import java.io.IOException;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.search.CollectionStatistics;

/**
 * The statistics that both fields are scored with: the body's.
 *
 * <p>Lucene's own go on counting a deleted document until its segment is merged. So each commit
 * records the tokens of the other documents, under {@link #LIVE_TOKENS}.
 */
public record BodyStatistics(long documents, long tokens) {
  public static final String LIVE_TOKENS = "count2query.tokens";

  public static BodyStatistics of(IndexReader reader) throws IOException {
    if (reader.hasDeletions() && reader instanceof DirectoryReader whole) {
      String tokens = whole.getIndexCommit().getUserData().get(LIVE_TOKENS);
      if (tokens != null) {
        return new BodyStatistics(reader.numDocs(), Long.parseLong(tokens));
      }
    }
    return new BodyStatistics(
        reader.getDocCount(IndexFields.BODY), reader.getSumTotalTermFreq(IndexFields.BODY));
  }

  /** BM25 reads only the documents and the tokens. */
  public CollectionStatistics collection(String field) {
    return new CollectionStatistics(field, documents, documents, tokens, tokens);
  }
}
