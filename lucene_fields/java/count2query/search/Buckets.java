package count2query.search;

/**
 * Which buckets of {@code 1 << shift} documents hold a posting, and where in the list those lie.
 *
 * <p>A cell covers 32 buckets: its low half has a bit for each, and its high half is the place of
 * its first posting. So a look-up is one read from memory.
 */
final class Buckets {
  private final int shift;
  private final long[] cells;

  Buckets(int maxDoc, int shift) {
    this.shift = shift;
    cells = new long[(int) (bytes(maxDoc, shift) / Long.BYTES)];
  }

  static long bytes(int maxDoc, int shift) {
    return Long.BYTES * ((maxDoc >>> shift >>> 5) + 1L);
  }

  void add(Postings postings) {
    for (int i = 0; i < postings.size; i++) {
      int bucket = Postings.doc(postings.values[i]) >>> shift;
      long newBit = ~cells[bucket >>> 5] & (1L << (bucket & 31));
      cells[bucket >>> 5] += (1L << 32) + newBit; // until finish, the high half counts postings
    }
  }

  /** Turns each cell's count of postings into a place, counting from {@code first}. */
  void finish(int first) {
    long place = (long) first << 32;
    for (int i = 0; i < cells.length; i++) {
      long cell = cells[i];
      cells[i] = place | cell & 0xFFFFFFFFL;
      place += cell >>> 32 << 32;
    }
  }

  /** The bits of the 32 buckets around the document. */
  int cell(int doc) {
    return (int) cells[doc >>> shift >>> 5];
  }

  /** 1 if the document's bucket holds a posting, or else 0. */
  int filled(int doc) {
    return cell(doc) >>> (doc >>> shift) & 1;
  }

  /** The bucket's first place, or an earlier one if a bucket before it holds several postings. */
  int place(int doc) {
    long cell = cells[doc >>> shift >>> 5];
    return (int) (cell >>> 32) + Integer.bitCount((int) cell & ((1 << (doc >>> shift)) - 1));
  }
}
