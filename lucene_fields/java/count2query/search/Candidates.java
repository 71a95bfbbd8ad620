package count2query.search;

import org.apache.lucene.util.ArrayUtil;

/**
 * Ascending documents with their scores so far. The filters take no branch, which would mispredict.
 */
final class Candidates {
  int[] docs = new int[0];
  double[] sums = new double[0];

  /** Scratch space for a probe, with as much room. */
  int[] marks = new int[0];

  int size;

  void makeRoom(int count) {
    if (count >= docs.length) {
      docs = ArrayUtil.grow(docs, count + 1);
      sums = ArrayUtil.growExact(sums, docs.length);
      marks = new int[docs.length];
    }
  }

  /** Takes the {@link Postings} in a span whose scores reach {@code needed}. */
  void fill(long[] postings, int start, int end, double needed) {
    makeRoom(end - start);
    int[] docs = this.docs;
    double[] sums = this.sums;
    int kept = 0;
    for (int i = start; i < end; i++) {
      double score = Postings.score(postings[i]);
      docs[kept] = Postings.doc(postings[i]);
      sums[kept] = score;
      kept += reaches(score, needed);
    }
    size = kept;
  }

  /** Drops those whose sums are below {@code needed}. */
  void keep(double needed) {
    int[] docs = this.docs;
    double[] sums = this.sums;
    int kept = 0;
    for (int i = 0, end = size; i < end; i++) {
      double sum = sums[i];
      docs[kept] = docs[i];
      sums[kept] = sum;
      kept += reaches(sum, needed);
    }
    size = kept;
  }

  /** 1 or 0. */
  private static int reaches(double sum, double needed) {
    return (int) (~Double.doubleToRawLongBits(sum - needed) >>> 63);
  }
}
