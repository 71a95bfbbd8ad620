package count2query;

import java.util.Arrays;
import org.apache.lucene.util.ArrayUtil;

/** Documents with their scores so far. The filters take no branch, which would mispredict. */
final class Candidates {
  int[] docs = new int[1024];
  double[] sums = new double[docs.length];
  int size;

  /** Adds up the postings of each document, which {@code numbered} places from {@link #size} on. */
  void append(ScoredPostings postings, DocSet numbered, int end) {
    docs = ArrayUtil.grow(docs, end);
    sums = ArrayUtil.grow(sums, end);
    Arrays.fill(sums, size, end, 0);
    for (int i = 0; i < postings.size; i++) {
      int place = numbered.place(postings.docs[i]);
      docs[place] = postings.docs[i];
      sums[place] += postings.scores[i];
    }
    size = end;
  }

  /** Moves about {@code count} of the highest into {@code best}, going by a sample. */
  void moveBest(int count, Candidates best) {
    int stride = Math.max(count / 16, size / 96) + 1;
    double[] sample = new double[Math.ceilDiv(size, stride)];
    Arrays.setAll(sample, i -> sums[i * stride]);
    Arrays.sort(sample);
    double least = sample[Math.max(sample.length - 1 - count / stride, 0)];
    best.docs = ArrayUtil.grow(best.docs, 4 * count);
    best.sums = ArrayUtil.grow(best.sums, 4 * count);
    best.size = 0;
    for (int i = 0; i < size && best.size < 4 * count; i++) {
      if (sums[i] >= least) {
        best.docs[best.size] = docs[i];
        best.sums[best.size++] = sums[i];
        sums[i] = Double.NEGATIVE_INFINITY; // the next filter drops it
      }
    }
  }

  void probe(FrequentTerm term, int start, int end) {
    for (int i = start; i < end; i++) {
      sums[i] += term.score(docs[i]);
    }
  }

  /** Moves up those whose sums reach {@code needed}, and returns their end. */
  int keep(int start, int end, double needed) {
    int kept = start;
    for (int i = start; i < end; i++) {
      kept = keepIf(sums[i] - needed, i, kept);
    }
    return kept;
  }

  /** The same, where each can still gain as much as {@code more} says. */
  int keep(int start, int end, double needed, double[] more) {
    int kept = start;
    for (int i = start; i < end; i++) {
      kept = keepIf(sums[i] + more[i - start] - needed, i, kept);
    }
    return kept;
  }

  private int keepIf(double margin, int from, int to) {
    docs[to] = docs[from];
    sums[to] = sums[from];
    return to + (int) (~Double.doubleToRawLongBits(margin) >>> 63);
  }
}
