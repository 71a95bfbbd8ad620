package count2query.search;

import java.io.IOException;

/**
 * The exact top k of some clauses, without walking the long lists. For one thread.
 *
 * <p>The clauses lead in turn, strongest first. The weaker ones are probed for a leader's
 * documents, and a document is dropped as soon as it cannot reach the top k. The search ends when
 * the clauses that are left could not lift a document there even together. A document that an
 * earlier leader held comes up again with only a part of its score, so it is dropped or has been
 * offered already.
 *
 * <p>Once leading would cost more than a {@link Sieve} over all the documents, that finds the
 * candidates of all the clauses that are left.
 */
final class Ranker {
  /** This share of a sieve's cost is first spent on leaders, which may make it needless. */
  private static final double LEADING_SHARE = 0.5;

  // Work starts in small steps, which soon give a floor, and goes on in larger, cheaper ones.
  private static final int FIRST_POSTINGS = 32;
  private static final int MAX_POSTINGS = 1024;
  private static final long FIRST_STRETCH = 256;

  /** So many of a sieve's candidates are probed together, for their reads to overlap. */
  private static final int PROBED_AT_ONCE = 128;

  private final int maxDoc;
  private final TopHits top;
  private final Sieve sieve = new Sieve();
  private final Candidates candidates = new Candidates();
  private Clauses clauses;
  private int postingsAtOnce;

  Ranker(int maxDoc) {
    this.maxDoc = maxDoc;
    top = new TopHits(maxDoc);
  }

  /** See {@link TopHits#finish}. */
  long[] rank(Clauses query, int k) throws IOException {
    clauses = query;
    top.reset(k);
    postingsAtOnce = Math.clamp(k, FIRST_POSTINGS, MAX_POSTINGS);
    double spent = 0;
    for (int first = 0; first < clauses.endOfLeaders(top.floor); first++) {
      double sifting = clauses.siftingCost(first, top.floor, maxDoc);
      spent += clauses.leadingCost(first, first + 1, top.floor);
      if (spent > LEADING_SHARE * sifting
          && clauses.leadingCost(first, clauses.all.length, top.floor) > sifting) {
        sift(first);
        break;
      }
      lead(first);
    }
    clauses = null; // so that the cache alone keeps them alive
    return top.finish();
  }

  private void lead(int first) throws IOException {
    Strategy.MAX_SCORE.count();
    Clause.Leader leader = (Clause.Leader) clauses.all[first]; // any other costs too much
    for (int from = 0, to; from < maxDoc && clauses.reach[first] >= top.floor; from = to) {
      to = (int) Math.min(from + (long) maxDoc * postingsAtOnce / leader.postings() + 1, maxDoc);
      leader.collect(from, to, top.floor - clauses.reach[first + 1], candidates);
      finishScoring(first + 1, top.floor); // they have the leader's part already
      postingsAtOnce = Math.min(2 * postingsAtOnce, MAX_POSTINGS);
    }
    endPass(first);
  }

  /**
   * Sifts stretches that double in length, each against a guess at the final floor from the hits
   * before it. Those whose guess proves too high are sifted again. A guess is never below the real
   * floor, so it lets through no partial score that the floor would stop.
   */
  private void sift(int first) throws IOException {
    Strategy.UPPER_BOUND_FILTER.count();
    double[] guesses = new double[Integer.SIZE];
    int stretches = 0;
    for (int from = 0; from < maxDoc; from = endOfStretch(stretches++)) {
      guesses[stretches] = top.guessFloor(from);
      siftRange(first, from, endOfStretch(stretches), guesses[stretches]);
    }
    endPass(first);
    while (stretches > 0 && guesses[stretches - 1] <= top.floor) {
      stretches--;
    }
    if (stretches > 0) {
      Strategy.SECOND_FILTER_PASS.count();
      siftRange(first, 0, endOfStretch(stretches - 1), top.floor);
      endPass(first);
    }
  }

  private int endOfStretch(int stretch) {
    return (int) Math.min(FIRST_STRETCH << stretch, maxDoc);
  }

  private void siftRange(int first, int start, int stop, double least) throws IOException {
    for (int from = start, to; from < stop; from = to) {
      to = (int) Math.min((long) from + Sieve.PAGE, stop);
      double floor = Math.max(least, top.floor);
      int end = clauses.endOfSifted(floor);
      sieve.start(from, to, floor - clauses.reach[end], clauses.all[first].maxScore());
      for (int i = first; i < end; i++) {
        clauses.all[i].addTo(sieve);
      }
      sieve.finish(candidates);
      if (candidates.size > PROBED_AT_ONCE || to == stop) {
        finishScoring(first, floor);
      }
    }
  }

  private void endPass(int first) {
    clauses.rewind(first);
    top.trim();
  }

  /** Adds the clauses from {@code first} on to the candidates, and offers those that last. */
  private void finishScoring(int first, double floor) throws IOException {
    for (int i = first; i < clauses.all.length && candidates.size > 0; i++) {
      clauses.all[i].probe(candidates);
      if (floor > clauses.reach[i + 1]) {
        candidates.keep(floor - clauses.reach[i + 1]);
      }
    }
    top.offer(candidates);
    candidates.size = 0;
  }
}
