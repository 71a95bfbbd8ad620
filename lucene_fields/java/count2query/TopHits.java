package count2query;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/**
 * The best k documents, offered in any order. All that tie with the kth are kept until the end,
 * when their ids decide, so ids are read only for documents that may be returned.
 */
final class TopHits {
  /** Best first; the smaller id, as UTF-8 bytes, wins a tie. */
  record Hits(float[] scores, byte[][] ids) {}

  /** A document whose score is below this cannot be among the best. */
  double floor;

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

  /** Raises {@link #floor} as far as it can go. */
  void trim() {
    if (size < k) {
      return;
    }
    int kth = kthScoreBits();
    int kept = 0;
    for (int i = 0; i < size; i++) {
      long hit = hits[i];
      hits[kept] = hit;
      kept += (kth - 1 - (int) (hit >>> 32)) >>> 31;
    }
    size = kept;
    trimAt = kept + kept / 2 + 1;
    floor = Math.nextDown(Float.intBitsToFloat(kth)); // a sum just under it may round up to it
  }

  /** Narrows a range of score bits with a histogram until it is one value wide. */
  private int kthScoreBits() {
    int low = Integer.MAX_VALUE;
    int high = 0;
    for (int i = 0; i < size; i++) {
      low = Math.min(low, (int) (hits[i] >>> 32));
      high = Math.max(high, (int) (hits[i] >>> 32));
    }
    int wanted = k;
    int[] counts = new int[257];
    while (low < high) {
      int shift = Math.max(0, 24 - Integer.numberOfLeadingZeros(high - low));
      Arrays.fill(counts, 0);
      for (int i = 0; i < size; i++) {
        int bits = (int) (hits[i] >>> 32);
        int outside = ((bits - low) | (high - bits)) >> 31;
        counts[((bits - low) >>> shift & ~outside) | (256 & outside)]++;
      }
      int bucket = (high - low) >>> shift;
      while (counts[bucket] < wanted) {
        wanted -= counts[bucket--];
      }
      low += bucket << shift;
      high = Math.min(high, low + (1 << shift) - 1);
    }
    return low;
  }

  Hits finish(OpenIndex index) throws IOException {
    trim();
    for (int i = 0; i < size; i++) {
      hits[i] = Long.rotateLeft(hits[i], 32);
    }
    Arrays.sort(hits, 0, size); // by document, since doc values are read forwards
    byte[][] byDocument = new byte[size][];
    int next = 0;
    for (LeafReaderContext leaf : index.leaves) {
      BinaryDocValues values = null;
      for (; next < size && hits[next] >>> 32 < leaf.docBase + leaf.reader().maxDoc(); next++) {
        values = values == null ? leaf.reader().getBinaryDocValues(Fields.ID) : values;
        values.advanceExact((int) (hits[next] >>> 32) - leaf.docBase);
        BytesRef id = values.binaryValue();
        byDocument[next] = Arrays.copyOfRange(id.bytes, id.offset, id.offset + id.length);
        hits[next] = ~hits[next] << 32 | next;
      }
    }
    Arrays.sort(hits, 0, size);
    float[] scores = new float[Math.min(k, size)];
    byte[][] ids = new byte[size][];
    for (int start = 0, end = 0; start < scores.length; start = end) {
      for (; end < size && hits[end] >> 32 == hits[start] >> 32; end++) {
        ids[end] = byDocument[(int) hits[end]];
      }
      Arrays.sort(ids, start, end, Arrays::compareUnsigned);
      float score = Float.intBitsToFloat((int) (~hits[start] >>> 32));
      Arrays.fill(scores, start, Math.min(end, scores.length), score);
    }
    return new Hits(scores, Arrays.copyOf(ids, scores.length));
  }
}
