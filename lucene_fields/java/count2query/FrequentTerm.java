package count2query;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.similarities.Similarity.SimScorer;

/** A frequent term's two postings lists, merged and scored, so that any document can be probed. */
final class FrequentTerm {
  /** A ceiling counts steps of this fraction of a point. Finer steps prune more, and cost more. */
  static final float STEPS_PER_POINT = 6;

  final float maxScore;
  final long maxCeiling;

  /** Each document's ceiling, in the planes that {@link Ceilings} adds up. */
  final long[][] ceilings;

  private final DocSet docs;

  /** By place in {@link #docs}. Place 0, which every other document has, scores 0. */
  private final float[] scores;

  FrequentTerm(OpenIndex index, ScoredPostings.Found found) throws IOException {
    ScoredPostings postings = new ScoredPostings(index);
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
    maxCeiling = ceiling(maxScore);
    ceilings = new long[Ceilings.width(maxCeiling)][docs.words.length];
    for (int word = 0, place = 1; word < docs.words.length; word++) {
      place = slice(word, place);
    }
  }

  /** The least whole number of steps above a score. */
  static long ceiling(double score) {
    return (long) (score * STEPS_PER_POINT) + 1;
  }

  private int slice(int word, int first) {
    long members = docs.words[word];
    int end = first + Long.bitCount(members);
    // Eight members at a time: a byte for each, from which a bit of each is picked for a plane.
    for (int low = 0; low < ceilings.length && members != 0; low += Byte.SIZE) {
      for (int start = first; start < end; start += Byte.SIZE) {
        long bytes = 0;
        for (int i = Math.min(start + Byte.SIZE, end) - 1; i >= start; i--) {
          bytes = bytes << Byte.SIZE | ceiling(scores[i]) >>> low & 255;
        }
        for (int plane = low; plane < Math.min(low + Byte.SIZE, ceilings.length); plane++) {
          long bits = Long.compress(bytes >>> plane - low, 0x0101010101010101L);
          ceilings[plane][word] |= Long.expand(bits << start - first, members);
        }
      }
    }
    return end;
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

  /** The most that it can take. */
  static long bytes(int maxDoc, ScoredPostings.Found found) {
    double highest = 0;
    for (SimScorer field : found.scorers()) {
      highest += field.score(Integer.MAX_VALUE, 1);
    }
    long planes = Ceilings.width(ceiling(highest)) * (maxDoc / 8L);
    return planes + DocSet.bytes(maxDoc) + Float.BYTES * Math.min(found.postings(), maxDoc);
  }

  float score(int doc) {
    return scores[docs.place(doc)];
  }
}
