package count2query.search;

import java.io.IOException;

/** Scored postings that a query adds up. Between rewinds, the documents asked about only ascend. */
interface Clause {
  /** No document gets more. */
  float maxScore();

  long postings();

  /** Of going through all of it. The unit is a decoded posting, about a nanosecond. */
  default double readingCost() {
    return postings();
  }

  /** Of one candidate. */
  default double probingCost() {
    return 1.5;
  }

  /** Adds to each candidate's sum what it gets from here. */
  void probe(Candidates candidates) throws IOException;

  /** Adds to the ceiling of each document in the sieve's range. */
  void addTo(Sieve sieve) throws IOException;

  /** Ends a pass over the documents. */
  default void rewind() {}

  /** A clause that can list its documents. */
  interface Leader extends Clause {
    /** Fills {@code out} with the next range's documents that get at least {@code needed}. */
    void collect(int from, int to, double needed, Candidates out) throws IOException;
  }
}
