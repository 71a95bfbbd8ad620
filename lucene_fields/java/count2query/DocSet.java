package count2query;

import java.util.Arrays;

/** A set of documents that gives a member's place among the members in constant time. */
final class DocSet {
  final long[] words;
  private final int[] before;

  DocSet(int maxDoc) {
    words = new long[(maxDoc >>> 6) + 1];
    before = new int[words.length];
  }

  static long bytes(int maxDoc) {
    return (Long.BYTES + Integer.BYTES) * (maxDoc / 64L + 1);
  }

  void clear() {
    Arrays.fill(words, 0);
  }

  void addAll(int[] docs, int size) {
    for (int i = 0; i < size; i++) {
      words[docs[i] >>> 6] |= 1L << docs[i];
    }
  }

  /**
   * Gives the members from {@code from} up to {@code to} the places that start at {@code first},
   * and returns the place after the last. No later document may be a member yet.
   */
  int number(int from, int to, int first) {
    int place = first - Long.bitCount(words[from >>> 6] & ((1L << from) - 1));
    for (int word = from >>> 6; word <= to >>> 6; word++) {
      before[word] = place;
      place += Long.bitCount(words[word]);
    }
    return place;
  }

  /** The document's place, or 0 if it is no member. Free of branches, which would mispredict. */
  int place(int doc) {
    long word = words[doc >>> 6];
    int place = before[doc >>> 6] + Long.bitCount(word & ((1L << doc) - 1));
    return place & -(int) ((word >>> doc) & 1);
  }
}
