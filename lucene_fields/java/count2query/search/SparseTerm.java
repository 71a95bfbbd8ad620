package count2query.search;

import java.io.IOException;

/** A decoded term as a list. Its buckets spare most probes a look at that list. */
final class SparseTerm implements DecodedTerm {
  private static final int BUCKETS_PER_POSTING = 8;

  /** As in {@link Postings}. */
  private final long[] postings;

  private final Buckets buckets;
  private final int size;
  private final float maxScore;

  SparseTerm(Merger merger) throws IOException {
    postings = new long[merger.most + 1];
    buckets = new Buckets(merger.maxDoc, shift(merger.most, merger.maxDoc));
    int end = 0;
    for (Postings stretch; (stretch = merger.next()) != null; end += stretch.size) {
      buckets.add(stretch);
      System.arraycopy(stretch.values, 0, postings, end, stretch.size);
    }
    buckets.finish(0);
    postings[size = end] = Postings.END;
    maxScore = merger.maxScore;
  }

  static long bytes(int postings, int maxDoc) {
    return Buckets.bytes(maxDoc, shift(postings, maxDoc)) + (long) Long.BYTES * postings;
  }

  private static int shift(int postings, int maxDoc) {
    return 31 - Integer.numberOfLeadingZeros(maxDoc / (postings + 1) / BUCKETS_PER_POSTING | 1);
  }

  @Override
  public Clause clause() {
    return new Reading();
  }

  private final class Reading implements Clause.Leader {
    private int next;

    @Override
    public float maxScore() {
      return maxScore;
    }

    @Override
    public long postings() {
      return size;
    }

    @Override
    public void collect(int from, int to, double needed, Candidates out) {
      int end = find(to, next);
      out.fill(postings, next, end, needed);
      next = end;
    }

    @Override
    public void addTo(Sieve sieve) {
      // It is behind only if it was left out of the last range. Any other look-up would be a wait.
      next =
          sieve.add(
              postings, Postings.doc(postings[next]) < sieve.from ? find(sieve.from, next) : next);
    }

    @Override
    public void probe(Candidates candidates) {
      int[] wanted = candidates.docs;
      int[] likely = candidates.marks;
      int count = 0;
      for (int i = 0, end = candidates.size; i < end; i++) {
        likely[count] = i;
        count += buckets.filled(wanted[i]);
      }
      for (int i = 0, place = 0; i < count; i++) {
        int doc = wanted[likely[i]];
        place = find(doc, place);
        int found = (Postings.doc(postings[place]) - doc - 1) >> 31; // all ones, or 0
        candidates.sums[likely[i]] += Postings.score(postings[place] & found);
      }
    }

    @Override
    public void rewind() {
      next = 0;
    }
  }

  /** The place of the first posting from {@code doc} on, which is at {@code least} or later. */
  private int find(int doc, int least) {
    int place = Math.max(least, buckets.place(doc));
    while (Postings.doc(postings[place]) < doc) {
      place++;
    }
    return place;
  }
}
