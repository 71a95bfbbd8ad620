package count2query.search;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/**
 * The ways in which a search may do its work. All give the same hits, so only these counts can show
 * a test that its queries reached each of them.
 */
public enum Strategy {
  /** A term is read from Lucene's postings. */
  STORED_LIST,
  /** A term is read from the cache, as a list. */
  SPARSE_TERM,
  /** A term is read from the cache, as an array over all documents. */
  DENSE_TERM,
  /** An essential list gives the candidates, as in MaxScore. */
  MAX_SCORE,
  /** The sums of upper bounds give the candidates. */
  UPPER_BOUND_FILTER,
  /** The filter runs again, because its estimate of the threshold was too high. */
  SECOND_FILTER_PASS;

  private final LongAdder uses = new LongAdder();

  void count() {
    uses.increment();
  }

  /** Each strategy's name and its uses in this JVM so far, with a space between. */
  public static String[] counts() {
    return Arrays.stream(values()).map(each -> each + " " + each.uses).toArray(String[]::new);
  }
}
