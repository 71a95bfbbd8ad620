package count2query.search;

import java.util.Arrays;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.IntsRefBuilder;

/**
 * The best k documents, offered in any order. All that tie with the kth are kept until the end,
 * when their ids decide, so ids are read only for documents that may be returned.
 */
final class TopHits {
  /** A document whose score is below this cannot be among the best. */
  double floor;

  private static final int STEP_BITS = 9;

  private final int[] histogram = new int[1 << STEP_BITS];
  private long[] hits = new long[64]; // score bits << 32 | document
  private int size;
  private int k;
  private int trimAt;

  /** The documents offered so far, as a set and as the list by which it is emptied. */
  private final FixedBitSet offered;

  private final IntsRefBuilder offers = new IntsRefBuilder();

  TopHits(int maxDoc) {
    offered = new FixedBitSet(maxDoc);
  }

  void reset(int k) {
    this.k = k;
    size = 0;
    floor = -1;
    trimAt = k;
    for (int i = 0; i < offers.length(); i++) {
      offered.clear(offers.intAt(i));
    }
    offers.clear();
  }

  /**
   * Only a document's first offer counts. {@link #floor} rises when enough came to pay for that.
   */
  void offer(Candidates scored) {
    hits = ArrayUtil.grow(hits, size + scored.size);
    for (int i = 0; i < scored.size; i++) {
      int doc = scored.docs[i];
      if (!offered.getAndSet(doc)) {
        offers.append(doc);
        hits[size++] = (long) Float.floatToRawIntBits((float) scored.sums[i]) << 32 | doc;
      }
    }
    if (size >= trimAt) {
      trim();
    }
  }

  /**
   * A score that k documents will very likely reach, if those before {@code end}, which have been
   * ranked, are a fair sample. Nothing but speed depends on it.
   */
  double guessFloor(int end) {
    double expected = (double) k * end / offered.length();
    double rank =
        expected + 2 * Math.sqrt(expected) + 3; // two standard deviations, and more if few
    if (rank >= k || rank > size) {
      return floor;
    }
    int sampled = 0;
    for (int i = 0; i < size; i++) { // moves the sample to the front
      long hit = hits[i];
      hits[i] = hits[sampled];
      hits[sampled] = hit;
      sampled += ((int) hit - end) >>> 31;
    }
    return rank > sampled
        ? floor
        : Math.nextDown(Float.intBitsToFloat(cutBits(sampled, (int) rank)));
  }

  /** Raises {@link #floor} to just under the kth score. */
  void trim() {
    if (size < k) {
      return;
    }
    int cut = cutBits(size, k);
    int kept = 0;
    for (int i = 0; i < size; i++) {
      long hit = hits[i];
      hits[kept] = hit;
      kept += (cut - 1 - (int) (hit >>> 32)) >>> 31;
    }
    size = kept;
    trimAt = kept + kept / 2 + 1;
    floor = Math.nextDown(Float.intBitsToFloat(cut)); // a sum just under it may round up to it
  }

  /** The bits of a score that k hits reach, and few more: one step of a histogram over them all. */
  private int cutBits(int size, int k) {
    int low = Integer.MAX_VALUE;
    int high = 0;
    for (int i = 0; i < size; i++) {
      low = Math.min(low, (int) (hits[i] >>> 32));
      high = Math.max(high, (int) (hits[i] >>> 32));
    }
    int shift = Math.max(0, Integer.SIZE - STEP_BITS - Integer.numberOfLeadingZeros(high - low));
    Arrays.fill(histogram, 0);
    for (int i = 0; i < size; i++) {
      histogram[((int) (hits[i] >>> 32) - low) >>> shift]++;
    }
    int step = (high - low) >>> shift;
    for (int reached = histogram[step]; reached < k; ) {
      reached += histogram[--step];
    }
    return low + (step << shift);
  }

  /** The best k and a few more, in no order, each as the bits of its score above its document. */
  long[] finish() {
    trim();
    return Arrays.copyOf(hits, size);
  }
}
