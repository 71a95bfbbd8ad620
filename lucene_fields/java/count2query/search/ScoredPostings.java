package count2query.search;

import count2query.scoring.ExpansionSimilarity;
import java.io.IOException;
import org.apache.lucene.util.BytesRef;

/** Terms' postings with the scores that a search gives them, for the tools. For one thread. */
public final class ScoredPostings {
  /** Is given one posting at a time. */
  public interface Visitor {
    void visit(String field, int doc, float score) throws IOException;
  }

  private final TermFinder finder;
  private final ExpansionSimilarity similarity;
  private final Candidates found = new Candidates();

  public ScoredPostings(OpenIndex index, ExpansionSimilarity similarity) throws IOException {
    finder = new TermFinder(index);
    this.similarity = similarity;
  }

  /**
   * Visits the documents from {@code from} up to {@code to}, one field after the other, scored for
   * a query that has the term {@code count} times.
   */
  public void visit(BytesRef term, int count, int from, int to, Visitor visitor)
      throws IOException {
    for (StoredList list : finder.find(term, count, similarity)) {
      list.collect(from, to, 0, found);
      list.rewind();
      for (int i = 0; i < found.size; i++) {
        visitor.visit(list.field, found.docs[i], (float) found.sums[i]);
      }
    }
  }
}
