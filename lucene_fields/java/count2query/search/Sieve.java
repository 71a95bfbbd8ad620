package count2query.search;

import java.util.Arrays;

/**
 * Finds the documents in a short range that may reach a score, by adding up whole numbers that
 * their parts stay below. For one thread.
 *
 * <p>A document's sum starts so far below the top bit that it sets it on reaching the score, and
 * the bit then stays. Four neighbours lie in the four quarters of the sums, as they lie in one
 * short of a {@link DenseTerm}'s page. The sums alone are chars: arrays of different types cannot
 * overlap, which lets the JIT turn these loops into vector code.
 */
final class Sieve {
  /** A range lies within one page of so many documents, and starts at a multiple of four. */
  static final int PAGE = 1 << 14;

  /** Of a pass, and again of each dense term in it. See {@link Clause#readingCost}. */
  static final double COST_PER_DOCUMENT = 1.0 / 32;

  private static final int QUARTER = PAGE / 4;
  private static final int TOP_BIT = 1 << 15;
  private static final int STEPS = 1 << 13;
  private static final short[] NONE = new short[QUARTER];

  int from;
  int to;

  private final char[] sums = new char[PAGE];
  private final short[] flags = new short[QUARTER];
  private int low;
  private int high;
  private float stepsPerPoint;

  /** No part of a score may be above {@code largest}. */
  void start(int from, int to, double needed, double largest) {
    this.from = from;
    this.to = to;
    low = from % PAGE / 4;
    high = (to - 1) % PAGE / 4 + 1;
    stepsPerPoint = (float) (STEPS / Math.max(Math.max(needed, largest), 1e-30));
    int steps = Math.max((int) (needed * stepsPerPoint), 1);
    for (int quarter = 0; quarter < PAGE; quarter += QUARTER) {
      Arrays.fill(sums, quarter + low, quarter + high, (char) (TOP_BIT - steps));
    }
  }

  /** Adds the {@link Postings} from {@code place} on that are in range, and returns their end. */
  int add(long[] postings, int place) {
    char[] sums = this.sums;
    float scale = stepsPerPoint;
    for (long end = Postings.of(to, 0); place < postings.length && postings[place] < end; place++) {
      int doc = Postings.doc(postings[place]);
      int i = ((doc & 3) * QUARTER) | ((doc >>> 2) & (QUARTER - 1));
      sums[i] = plus(sums[i], roundedUp(Postings.score(postings[place]) * scale));
    }
    return place;
  }

  /**
   * A whole number above this small one: past 2^23, a float's low bits are its whole part. A cast
   * would check for overflow, at twice the cost.
   */
  private static int roundedUp(float steps) {
    return Float.floatToRawIntBits(steps + (0x1p23f + 1)) & 0xFFFF;
  }

  /** {@code page} has four bits for each document, which count units of {@code points}. */
  void add(short[] page, double points) {
    int steps = (int) (points * stepsPerPoint) + 1;
    for (int quarter = 0; quarter < 4; quarter++) {
      add(sums, quarter * QUARTER, page, 4 * quarter, steps, low, high);
    }
  }

  private static void add(
      char[] sums, int at, short[] page, int shift, int steps, int low, int high) {
    for (int i = low; i < high; i++) {
      sums[at + i] = plus(sums[at + i], ((page[i] >> shift) & 15) * steps);
    }
  }

  /** No part is much over {@link #STEPS}, so a sum cannot pass the top bit without setting it. */
  private static char plus(int sum, int steps) {
    return (char) ((sum + steps) | (sum & TOP_BIT));
  }

  /** Adds to {@code out} the documents that may reach the score, each with a sum of 0. */
  void finish(Candidates out) {
    flag(sums, flags, low, high);
    int size = out.size;
    out.makeRoom(size + PAGE);
    for (int i = low; i < high; i++) {
      int skipped = Arrays.mismatch(flags, i, high, NONE, i, high);
      if (skipped < 0) {
        break;
      }
      i += skipped;
      for (int quarter = 0; quarter < 4; quarter++) {
        out.docs[size] = from + 4 * (i - low) + quarter;
        size += sums[quarter * QUARTER + i] / TOP_BIT;
      }
    }
    Arrays.fill(out.sums, out.size, size, 0);
    out.size = size;
  }

  private static void flag(char[] sums, short[] flags, int low, int high) {
    for (int i = low; i < high; i++) {
      int any = sums[i] | sums[QUARTER + i] | sums[2 * QUARTER + i] | sums[3 * QUARTER + i];
      flags[i] = (short) (any & TOP_BIT);
    }
  }
}
