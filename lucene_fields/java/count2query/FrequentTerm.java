package count2query;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.LeafReaderContext;

/** A frequent term's two postings lists, merged and scored, so that any document can be probed. */
final class FrequentTerm {
  final DocSet docs;
  final float maxScore;

  /** By place in {@link #docs}. Place 0, which every other document has, scores 0. */
  private final float[] scores;

  FrequentTerm(OpenIndex index, ScoredPostings.Found found, ScoredPostings postings)
      throws IOException {
    int maxDoc = index.norms.length;
    docs = new DocSet(maxDoc);
    float[] sums = new float[(int) Math.min(found.postings(), maxDoc) + 1];
    int end = 1;
    for (LeafReaderContext leaf : index.leaves) {
      postings.size = 0;
      postings.append(found, leaf);
      docs.addAll(postings.docs, postings.size);
      end = docs.number(leaf.docBase, leaf.docBase + leaf.reader().maxDoc(), end);
      addUp(postings, sums);
    }
    scores = end == sums.length ? sums : Arrays.copyOf(sums, end);
    maxScore = max(scores);
  }

  private void addUp(ScoredPostings postings, float[] sums) {
    for (int i = 0; i < postings.size; i++) {
      sums[docs.place(postings.docs[i])] += postings.scores[i];
    }
  }

  private static float max(float[] scores) {
    int bits = 0; // floats that are not negative order as their bits do
    for (float score : scores) {
      bits = Math.max(bits, Float.floatToRawIntBits(score));
    }
    return Float.intBitsToFloat(bits);
  }

  static long bytes(int maxDoc, long postings) {
    return DocSet.bytes(maxDoc) + Float.BYTES * Math.min(postings, maxDoc);
  }

  float score(int doc) {
    return scores[docs.place(doc)];
  }
}
