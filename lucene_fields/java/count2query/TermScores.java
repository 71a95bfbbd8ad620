package count2query;

import java.io.IOException;
import java.util.Map;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;

/** What single terms add to documents' scores, for explaining them. */
final class TermScores {
  private TermScores() {}

  /** How often a document's field holds each term. {@code terms} are separated by spaces. */
  static int[] frequencies(OpenIndex index, String field, String terms, int doc)
      throws IOException {
    LeafReaderContext leaf = index.leaves.get(ReaderUtil.subIndex(doc, index.leaves));
    String[] wanted = terms.split(" ");
    int[] frequencies = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      Term term = new Term(field, Fields.fit(new BytesRef(wanted[i])));
      PostingsEnum postings = leaf.reader().postings(term, PostingsEnum.FREQS);
      boolean holds =
          postings != null && postings.advance(doc - leaf.docBase) == doc - leaf.docBase;
      frequencies[i] = holds ? postings.freq() : 0;
    }
    return frequencies;
  }

  /** The body's and exp's parts of a document's score, for a query that repeats one term. */
  static float[] parts(OpenIndex index, String repeated, ExpansionSimilarity similarity, int doc)
      throws IOException {
    Map.Entry<BytesRef, Integer> term = ExpandedQuery.count(repeated).entrySet().iterator().next();
    float[] parts = new float[Fields.SCORED.size()];
    for (StoredList list : new TermFinder(index).find(term.getKey(), term.getValue(), similarity)) {
      Candidates found = new Candidates();
      list.collect(doc, doc + 1, 0, found);
      parts[Fields.SCORED.indexOf(list.field)] = found.size > 0 ? (float) found.sums[0] : 0;
    }
    return parts;
  }
}
