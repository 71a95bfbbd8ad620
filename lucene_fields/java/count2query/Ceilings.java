package count2query;

import java.util.Arrays;
import java.util.List;

/**
 * For every document at once, a whole number that its score from the frequent terms stays below.
 *
 * <p>The numbers are bit-sliced: plane p holds bit p of each document's. Adding and comparing them
 * is then plain logic on 64 documents a word, in loops that the JIT turns into vector code.
 */
final class Ceilings {
  private static final int WORDS_AT_ONCE = 512; // keeps the planes being added in the fastest cache

  private final long[] scratch;
  private long[][] planes = new long[0][];
  private int width;

  Ceilings(int words) {
    scratch = new long[words];
  }

  static int width(long ceiling) {
    return Long.SIZE - Long.numberOfLeadingZeros(ceiling);
  }

  /** {@code terms} come strongest first, and are added weakest first, to keep the sums narrow. */
  void addUp(List<FrequentTerm> terms) {
    width = width(terms.stream().mapToLong(term -> term.maxCeiling).sum());
    while (planes.length < width) {
      planes = Arrays.copyOf(planes, planes.length + 1);
      planes[planes.length - 1] = new long[scratch.length];
    }
    for (int from = 0; from < scratch.length; from += WORDS_AT_ONCE) {
      int to = Math.min(from + WORDS_AT_ONCE, scratch.length);
      long most = 0;
      for (int i = terms.size() - 1; i >= 0; i--) {
        int before = width(most);
        most += terms.get(i).maxCeiling;
        for (int plane = before; plane < width(most); plane++) {
          Arrays.fill(planes[plane], from, to, 0);
        }
        add(terms.get(i).ceilings, width(most), from, to);
      }
    }
  }

  private void add(long[][] addend, int sumWidth, int from, int to) {
    Arrays.fill(scratch, from, to, 0);
    for (int plane = 0; plane < sumWidth; plane++) {
      if (plane < addend.length) {
        addPlane(planes[plane], addend[plane], scratch, from, to);
      } else {
        carryOn(planes[plane], scratch, from, to);
      }
    }
  }

  private static void addPlane(long[] sum, long[] addend, long[] carry, int from, int to) {
    for (int i = from; i < to; i++) {
      long a = sum[i];
      long b = addend[i];
      long c = carry[i];
      sum[i] = a ^ b ^ c;
      carry[i] = a & b | c & (a ^ b);
    }
  }

  private static void carryOn(long[] sum, long[] carry, int from, int to) {
    for (int i = from; i < to; i++) {
      long a = sum[i];
      long c = carry[i];
      sum[i] = a ^ c;
      carry[i] = a & c;
    }
  }

  /** Puts the ceilings of some documents, in points, at the start of {@code bounds}. */
  void read(int[] docs, int start, int end, double[] bounds) {
    for (int i = start; i < end; i++) {
      long ceiling = 0;
      for (int plane = 0; plane < width; plane++) {
        ceiling |= (planes[plane][docs[i] >>> 6] >>> docs[i] & 1) << plane;
      }
      bounds[i - start] = ceiling * (1.0 / FrequentTerm.STEPS_PER_POINT);
    }
  }

  /** A ceiling that about k documents reach, going by the first eighth of them. */
  long reachedByAbout(int k) {
    int words = scratch.length / 8;
    long ceiling = 0;
    for (int plane = width - 1; plane >= 0; plane--) {
      compare(ceiling | 1L << plane, words);
      ceiling |= count(scratch, words) > k / 7 + 1 ? 1L << plane : 0;
    }
    return ceiling;
  }

  /** The set of documents whose ceiling is at least this, which must be 1 or more. */
  long[] reaching(long ceiling) {
    if (width(ceiling) > width) {
      Arrays.fill(scratch, 0);
    } else {
      compare(ceiling, scratch.length);
    }
    return scratch;
  }

  private void compare(long ceiling, int words) {
    int lowest = Long.numberOfTrailingZeros(ceiling);
    System.arraycopy(planes[lowest], 0, scratch, 0, words);
    for (int plane = lowest + 1; plane < width; plane++) {
      combine(scratch, planes[plane], (ceiling >>> plane & 1) - 1, words);
    }
  }

  /** AND if {@code either} is 0, and OR if it is all ones. */
  private static void combine(long[] result, long[] plane, long either, int words) {
    for (int i = 0; i < words; i++) {
      result[i] = result[i] & plane[i] | either & (result[i] | plane[i]);
    }
  }

  private static int count(long[] set, int words) {
    int count = 0;
    for (int i = 0; i < words; i++) {
      count += Long.bitCount(set[i]);
    }
    return count;
  }
}
