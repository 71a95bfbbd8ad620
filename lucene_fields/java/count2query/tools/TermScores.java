package count2query.tools;

import count2query.scoring.ExpansionSimilarity;
import count2query.scoring.IndexFields;
import count2query.search.OpenIndex;
import count2query.search.ScoredPostings;
import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;

/** What single terms add to documents' scores, for explaining them. */
public final class TermScores {
  private TermScores() {}

  /** How often a document's field holds each term. {@code terms} are separated by spaces. */
  public static int[] frequencies(OpenIndex index, String field, String terms, int doc)
      throws IOException {
    LeafReaderContext leaf = index.leaves.get(ReaderUtil.subIndex(doc, index.leaves));
    String[] wanted = terms.split(" ");
    int[] frequencies = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      Term term = new Term(field, IndexFields.fit(new BytesRef(wanted[i])));
      PostingsEnum postings = leaf.reader().postings(term, PostingsEnum.FREQS);
      boolean holds =
          postings != null && postings.advance(doc - leaf.docBase) == doc - leaf.docBase;
      frequencies[i] = holds ? postings.freq() : 0;
    }
    return frequencies;
  }

  /** The body's and exp's parts of a document's score, for a query with a term so many times. */
  public static float[] byField(
      OpenIndex index, String term, int count, ExpansionSimilarity similarity, int doc)
      throws IOException {
    float[] parts = new float[IndexFields.SCORED.size()];
    ScoredPostings.Visitor note =
        (field, found, score) -> parts[IndexFields.SCORED.indexOf(field)] = score;
    BytesRef spelling = IndexFields.fit(new BytesRef(term));
    new ScoredPostings(index, similarity).visit(spelling, count, doc, doc + 1, note);
    return parts;
  }
}
