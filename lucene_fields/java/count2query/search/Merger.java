package count2query.search;

import java.io.IOException;
import java.util.List;

/** Reads a term's lists side by side, a stretch at a time, and adds a document's two scores up. */
final class Merger {
  private static final int POSTINGS_AT_ONCE = 2048;

  final int maxDoc;

  /** No more documents than this hold the term. */
  int most;

  /** Of the postings that have been read. */
  float maxScore;

  private final Postings one = new Postings();
  private final Postings other = new Postings();
  private final Postings both = new Postings();
  private List<StoredList> lists;
  private int from;

  Merger(int maxDoc) {
    this.maxDoc = maxDoc;
  }

  void start(List<StoredList> lists) {
    this.lists = lists;
    long postings = 0;
    for (StoredList list : lists) {
      postings += list.postings();
    }
    most = (int) Math.min(postings, maxDoc);
    maxScore = 0;
    from = lists.isEmpty() ? maxDoc : 0;
  }

  /** The next stretch, or null at the end. */
  Postings next() throws IOException {
    if (from == maxDoc) {
      for (StoredList list : lists) {
        list.rewind();
      }
      return null;
    }
    int to = (int) Math.min(from + (long) maxDoc * POSTINGS_AT_ONCE / most + 1, maxDoc);
    lists.getFirst().read(from, to, one);
    Postings stretch = one;
    if (lists.size() > 1) {
      lists.getLast().read(from, to, other);
      both.resize(one.size + other.size);
      both.resize(merge(one.values, other.values, both.values, both.size));
      stretch = both;
    }
    from = to;
    maxScore = max(stretch, maxScore);
    return stretch;
  }

  /** Returns the number of documents. It takes no branch, which would mispredict. */
  private static int merge(long[] left, long[] right, long[] out, int total) {
    int count = 0;
    for (int i = 0, j = 0; i + j < total; count++) {
      int difference = Postings.doc(left[i]) - Postings.doc(right[j]);
      int takeLeft = (difference - 1) >> 31;
      int takeRight = ~difference >> 31;
      float score = Postings.score(left[i] & takeLeft) + Postings.score(right[j] & takeRight);
      out[count] = Postings.of(Postings.doc(right[j]) + (difference & takeLeft), score);
      i -= takeLeft;
      j -= takeRight;
    }
    return count;
  }

  private static float max(Postings postings, float least) {
    int bits =
        Float.floatToRawIntBits(least); // floats that are not negative order as their bits do
    for (int i = 0; i < postings.size; i++) {
      bits = Math.max(bits, (int) postings.values[i]);
    }
    return Float.intBitsToFloat(bits);
  }
}
