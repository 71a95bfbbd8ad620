package count2query.search;

import org.apache.lucene.util.ArrayUtil;

/** Ascending scored postings. Each is a long: the document above the bits of its score. */
final class Postings {
  /** Follows the last of a list, so that a walk needs no other check. */
  static final long END = Long.MAX_VALUE;

  long[] values = {END};
  int size;

  static long of(int doc, float score) {
    return (long) doc << 32 | Float.floatToRawIntBits(score);
  }

  static int doc(long posting) {
    return (int) (posting >>> 32);
  }

  static float score(long posting) {
    return Float.intBitsToFloat((int) posting);
  }

  void resize(int size) {
    values = ArrayUtil.grow(values, size + 1);
    values[this.size = size] = END;
  }
}
