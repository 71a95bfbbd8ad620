package count2query.scoring;

import java.io.IOException;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.util.BytesRef;

/** The statistics that both fields are scored with: the body's. */
public record BodyStatistics(long maxDoc, long documents, long tokens, long postings) {

  public static BodyStatistics of(IndexReader reader) throws IOException {
    return new BodyStatistics(
        reader.maxDoc(),
        reader.getDocCount(IndexFields.BODY),
        reader.getSumTotalTermFreq(IndexFields.BODY),
        reader.getSumDocFreq(IndexFields.BODY));
  }

  public CollectionStatistics collection(String field) {
    return new CollectionStatistics(field, maxDoc, documents, tokens, postings);
  }

  /** A term that no body holds takes its document frequency from {@code exp}. */
  public static TermStatistics term(BytesRef term, long inBody, long inExp) {
    long frequency = inBody > 0 ? inBody : inExp;
    return new TermStatistics(term, frequency, frequency);
  }
}
