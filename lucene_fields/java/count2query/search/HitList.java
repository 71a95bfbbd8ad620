package count2query.search;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.IntroSorter;

/** Hits in their final order: best first, and the smaller id, as UTF-8 bytes, first in a tie. */
final class HitList extends IntroSorter {
  private static final int MIN_SHARE = 2048;

  private final long[] hits;
  private final int[] docs;

  /** By rank, the places in {@link #docs} and {@link #ids}. */
  private final int[] order;

  private final Ids.Found ids;
  private int pivot;

  /**
   * Each hit is the bits of a score above a document. Ties can make them far more than k, so they
   * are gone through a share at a time, and only that share's ids are held.
   */
  static HitList best(long[] hits, int k, Ids source) throws IOException {
    long share = Math.max(2L * k, MIN_SHARE);
    int done = (int) Math.min(share, hits.length);
    HitList best = new HitList(Arrays.copyOf(hits, done), source);
    while (done < hits.length) {
      int more = (int) Math.min(share, hits.length - done);
      long[] both = new long[k + more];
      for (int i = 0; i < k; i++) {
        both[i] = (long) best.scoreBits(i) << 32 | best.docs[best.order[i]];
      }
      System.arraycopy(hits, done, both, k, more);
      best = new HitList(both, source);
      done += more;
    }
    return best;
  }

  private HitList(long[] unsorted, Ids source) throws IOException {
    hits = unsorted;
    Arrays.sort(hits);
    docs = new int[hits.length];
    order = new int[hits.length];
    for (int i = 0; i < hits.length; i++) {
      docs[i] = (int) hits[hits.length - 1 - i];
      order[i] = i;
    }
    ids = source.of(docs);
    for (int start = 0, end = 1; start < hits.length; start = end++) {
      while (end < hits.length && scoreBits(end) == scoreBits(start)) {
        end++;
      }
      if (end - start > 1) {
        sort(start, end);
      }
    }
  }

  private int scoreBits(int rank) {
    return (int) (hits[hits.length - 1 - rank] >>> 32);
  }

  /**
   * The first k, little-endian: an int with their number, an int with the bytes that their ids
   * take, a float for each, and each id with a space after it.
   */
  byte[] pack(int k) {
    int count = Math.min(k, hits.length);
    long idBytes = count;
    for (int i = 0; i < count; i++) {
      idBytes += ids.lengths()[order[i]];
    }
    int at = Integer.BYTES * (2 + count);
    byte[] out = new byte[Math.toIntExact(at + idBytes + Long.BYTES)];
    BitUtil.VH_LE_INT.set(out, 0, count);
    BitUtil.VH_LE_INT.set(out, Integer.BYTES, (int) idBytes);
    for (int i = 0; i < count; i++) {
      BitUtil.VH_LE_INT.set(out, Integer.BYTES * (2 + i), scoreBits(i));
      ids.copy(order[i], out, at);
      at += ids.lengths()[order[i]];
      out[at++] = ' ';
    }
    return Arrays.copyOf(out, at);
  }

  @Override
  protected void setPivot(int i) {
    pivot = order[i];
  }

  @Override
  protected int comparePivot(int i) {
    return ids.compare(pivot, order[i]);
  }

  @Override
  protected void swap(int i, int j) {
    int held = order[i];
    order[i] = order[j];
    order[j] = held;
  }
}
