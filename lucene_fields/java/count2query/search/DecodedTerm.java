package count2query.search;

import java.io.IOException;

/**
 * A term's postings in both fields, merged and scored, ready to be probed. Threads may share one.
 */
sealed interface DecodedTerm permits DenseTerm, SparseTerm {
  /** A term is dense if it has a posting for every so many documents. */
  int DENSE = 16;

  /** For one query. */
  Clause clause();

  static DecodedTerm of(Merger merger) throws IOException {
    return isDense(merger.most, merger.maxDoc) ? new DenseTerm(merger) : new SparseTerm(merger);
  }

  static long bytes(int postings, int maxDoc) {
    return isDense(postings, maxDoc)
        ? DenseTerm.bytes(postings, maxDoc)
        : SparseTerm.bytes(postings, maxDoc);
  }

  private static boolean isDense(int postings, int maxDoc) {
    return postings > maxDoc / DENSE;
  }
}
