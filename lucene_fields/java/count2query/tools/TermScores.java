package count2query.tools;

import count2query.scoring.BodySearcher;
import count2query.scoring.ExpansionSimilarity;
import count2query.scoring.IndexFields;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;

/** What single terms add to documents' scores, for explaining them. */
public final class TermScores {
  private TermScores() {}

  /** How often a document's field holds each term. {@code terms} has a line for each. */
  public static int[] frequencies(OpenIndex index, String field, String terms, int doc)
      throws IOException {
    List<LeafReaderContext> leaves = index.reader.leaves();
    LeafReaderContext leaf = leaves.get(ReaderUtil.subIndex(doc, leaves));
    String[] wanted = terms.split("\n");
    int[] frequencies = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      Term term = new Term(field, wanted[i]);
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
    IndexSearcher searcher = new BodySearcher(index.reader.getContext(), similarity);
    float[] parts = new float[IndexFields.SCORED.size()];
    for (String field : similarity.fields()) {
      Query query = new BoostQuery(new TermQuery(new Term(field, term)), count);
      parts[IndexFields.SCORED.indexOf(field)] =
          searcher.explain(query, doc).getValue().floatValue();
    }
    return parts;
  }
}
