package count2query.scoring;

import java.io.IOException;
import org.apache.lucene.index.IndexReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;

/** Scores both fields with the body's statistics, as if the deleted documents had never been. */
public final class BodySearcher extends IndexSearcher {
  private final BodyStatistics body;

  public BodySearcher(IndexReaderContext context, ExpansionSimilarity similarity)
      throws IOException {
    super(context);
    body = BodyStatistics.of(context.reader());
    setSimilarity(similarity);
  }

  @Override
  public CollectionStatistics collectionStatistics(String field) {
    return body.documents() == 0 ? null : body.collection(field);
  }

  /** A term that no body holds takes its document frequency from {@code exp}. */
  @Override
  public TermStatistics termStatistics(Term term, int docFreq, long totalTermFreq)
      throws IOException {
    long frequency = count(new TermQuery(new Term(IndexFields.BODY, term.bytes())));
    if (frequency == 0) {
      // If only deleted documents hold it, nothing is scored, but Lucene still wants a number.
      frequency = Math.max(count(new TermQuery(new Term(IndexFields.EXP, term.bytes()))), 1);
    }
    return new TermStatistics(term.bytes(), frequency, frequency);
  }
}
