package count2query;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitUtil;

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

  void reset(int k) {
    this.k = k;
    size = 0;
    floor = -1;
    trimAt = k;
  }

  void offer(int doc, double score) {
    if (size == hits.length) {
      hits = ArrayUtil.grow(hits);
    }
    hits[size++] = (long) Float.floatToRawIntBits((float) score) << 32 | doc;
  }

  /** Raises {@link #floor}, if enough has been offered since it last rose to pay for that. */
  void tighten() {
    if (size >= trimAt) {
      trim();
    }
  }

  /** Raises {@link #floor} to just under the kth score. */
  void trim() {
    if (size < k) {
      return;
    }
    int cut = cutBits();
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
  private int cutBits() {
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

  /**
   * The hits, best first; the smaller id, as UTF-8 bytes, wins a tie. They are little-endian: an int
   * with their number, an int with a length that every id fits, a float for each, and each id padded
   * with zeros to that length.
   */
  byte[] finish(Ids source) throws IOException {
    trim();
    for (int i = 0; i < size; i++) {
      hits[i] = ~hits[i];
    }
    Arrays.sort(hits, 0, size);
    int[] docs = new int[size];
    for (int i = 0; i < size; i++) {
      docs[i] = (int) ~hits[i];
    }
    byte[][] ids = source.of(docs);
    for (int start = 0, end = 1; start < size; start = end++) {
      while (end < size && hits[end] >> 32 == hits[start] >> 32) {
        end++;
      }
      if (end - start > 1) {
        Arrays.sort(ids, start, end, Arrays::compareUnsigned);
      }
    }
    return pack(ids, Math.min(k, size));
  }

  private byte[] pack(byte[][] ids, int count) {
    int width = 1;
    for (int i = 0; i < count; i++) {
      width = Math.max(width, ids[i].length);
    }
    int idsStart = Integer.BYTES * (2 + count);
    byte[] out = new byte[Math.toIntExact(idsStart + (long) width * count)];
    BitUtil.VH_LE_INT.set(out, 0, count);
    BitUtil.VH_LE_INT.set(out, Integer.BYTES, width);
    for (int i = 0; i < count; i++) {
      BitUtil.VH_LE_INT.set(out, Integer.BYTES * (2 + i), (int) (~hits[i] >>> 32));
      System.arraycopy(ids[i], 0, out, idsStart + width * i, ids[i].length);
    }
    return out;
  }
}
