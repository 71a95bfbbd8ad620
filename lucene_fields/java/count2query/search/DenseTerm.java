package count2query.search;

import java.io.IOException;

/**
 * A decoded term that a good share of the documents hold. It has a bucket for each document, and so
 * needs no list of them, and for the {@link Sieve} four bits that the document's score stays below.
 */
final class DenseTerm implements DecodedTerm, Clause {
  private final Buckets buckets;

  /** By place. Place 0 is for the documents that lack the term. */
  private final float[] scores;

  private final int maxDoc;
  private final int size;
  private final float maxScore;
  private final short[][] pages;
  private final double unit;

  DenseTerm(Merger merger) throws IOException {
    maxDoc = merger.maxDoc;
    buckets = new Buckets(maxDoc, 0);
    scores = new float[merger.most + 1];
    int end = 1;
    for (Postings stretch; (stretch = merger.next()) != null; end += stretch.size) {
      buckets.add(stretch);
      copyScores(stretch, end);
    }
    buckets.finish(1);
    size = end - 1;
    maxScore = merger.maxScore;
    unit =
        Math.max(maxScore, Float.MIN_NORMAL) / 14.999; // so that the highest score rounds up to 15
    pages = new short[Math.ceilDiv(maxDoc, Sieve.PAGE)][];
    for (int page = 0; page < pages.length; page++) {
      pages[page] = ceilings(page * Sieve.PAGE, Math.min(maxDoc - page * Sieve.PAGE, Sieve.PAGE));
    }
  }

  private void copyScores(Postings stretch, int start) {
    for (int i = 0; i < stretch.size; i++) {
      scores[start + i] = Postings.score(stretch.values[i]);
    }
  }

  static long bytes(int postings, int maxDoc) {
    return Buckets.bytes(maxDoc, 0) + (long) Float.BYTES * postings + maxDoc / 2;
  }

  private short[] ceilings(int first, int count) {
    short[] page = new short[Math.ceilDiv(count, 4)];
    double scale = 1 / unit;
    int place = buckets.place(first);
    for (int start = 0; start < count; start += Integer.SIZE) {
      for (int bits = buckets.cell(first + start); bits != 0; bits &= bits - 1) {
        int i = start + Integer.numberOfTrailingZeros(bits);
        page[i >>> 2] |= (short) (((int) (scores[place++] * scale) + 1) << (4 * (i & 3)));
      }
    }
    return page;
  }

  @Override
  public Clause clause() {
    return this;
  }

  @Override
  public float maxScore() {
    return maxScore;
  }

  @Override
  public long postings() {
    return size;
  }

  @Override
  public double readingCost() {
    return Sieve.COST_PER_DOCUMENT * maxDoc;
  }

  @Override
  public void addTo(Sieve sieve) {
    sieve.add(pages[sieve.from / Sieve.PAGE], unit);
  }

  @Override
  public void probe(Candidates candidates) {
    int[] wanted = candidates.docs;
    int[] places = candidates.marks;
    // In two loops, so that the processor can wait for many reads at once.
    for (int i = 0, end = candidates.size; i < end; i++) {
      places[i] = buckets.place(wanted[i]) & -buckets.filled(wanted[i]);
    }
    for (int i = 0, end = candidates.size; i < end; i++) {
      candidates.sums[i] += scores[places[i]];
    }
  }
}
