package count2query.search;

import java.util.List;

/** A query's clauses, strongest first, with what they can add to a score and what that costs. */
final class Clauses {
  /** Clauses stay out of a sieve, and are taken at their best, up to this share of the floor. */
  private static final double SLACK_SHARE = 0.3;

  final Clause[] all;

  /** The most that the clauses from each one on can add to a score. */
  final double[] reach;

  Clauses(List<Clause> clauses) {
    clauses.sort((one, other) -> Float.compare(other.maxScore(), one.maxScore()));
    all = clauses.toArray(new Clause[0]);
    reach = new double[all.length + 1];
    for (int i = all.length - 1; i >= 0; i--) {
      reach[i] = reach[i + 1] + all[i].maxScore();
    }
  }

  /** The clauses from this one on cannot reach the floor even together. */
  int endOfLeaders(double floor) {
    int end = all.length;
    while (end > 0 && reach[end - 1] < floor) {
      end--;
    }
    return end;
  }

  int endOfSifted(double floor) {
    return endOfLeaders(SLACK_SHARE * floor);
  }

  /** Of letting the clauses from {@code first} up to {@code stop} lead in turn. */
  double leadingCost(int first, int stop, double floor) {
    double cost = 0;
    double probes = 0; // of one posting, which goes on until the rest cannot lift it
    for (int i = endOfLeaders(floor) - 1; i >= first; i--) {
      if (i < stop && !(all[i] instanceof Clause.Leader)) {
        return Double.POSITIVE_INFINITY;
      }
      probes += i + 1 < all.length ? all[i + 1].probingCost() : 0;
      cost += i < stop ? all[i].readingCost() + probes * all[i].postings() : 0;
    }
    return cost;
  }

  double siftingCost(int first, double floor, int maxDoc) {
    double cost = Sieve.COST_PER_DOCUMENT * maxDoc;
    for (int i = first, end = endOfSifted(floor); i < end; i++) {
      cost += all[i].readingCost();
    }
    return cost;
  }

  void rewind(int first) {
    for (int i = first; i < all.length; i++) {
      all[i].rewind();
    }
  }
}
