package count2query.search;

import count2query.scoring.IndexFields;
import java.io.IOException;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.search.similarities.Similarity.SimScorer;

/** A term's postings in one field, scored as they are read from Lucene. For its finder's thread. */
final class StoredList implements Clause.Leader {
  private static final int POSTING_COST = 3;
  private static final int PROBE_COST = 10;

  final String field;

  /** Is told what the list has cost, unless it is null. */
  TermCache.Entry account;

  private final TermFinder finder;
  private final SimScorer scorer;
  private final long postings;
  private long spent;

  // After a sieve has read a range, documents in it are probed. So each has its own cursor.
  private final Cursor reading;
  private final Cursor probing;

  StoredList(TermFinder finder, String field, Cursor cursor, SimScorer scorer, long postings) {
    this.finder = finder;
    this.field = field;
    this.scorer = scorer;
    this.postings = postings;
    reading = cursor;
    probing = cursor.twin();
  }

  @Override
  public float maxScore() {
    return scorer.score(field.equals(IndexFields.EXP) ? IndexFields.FULL_BYTE : Float.MAX_VALUE, 1);
  }

  @Override
  public long postings() {
    return postings;
  }

  @Override
  public double readingCost() {
    return POSTING_COST * postings;
  }

  @Override
  public double probingCost() {
    return PROBE_COST;
  }

  @Override
  public void collect(int from, int to, double needed, Candidates out) throws IOException {
    read(from, to, finder.scratch);
    out.fill(finder.scratch.values, 0, finder.scratch.size, needed);
  }

  @Override
  public void addTo(Sieve sieve) throws IOException {
    read(sieve.from, sieve.to, finder.scratch);
    sieve.add(finder.scratch.values, 0);
  }

  /** Fills {@code out} with the postings in a range of documents. */
  void read(int from, int to, Postings out) throws IOException {
    out.resize(0);
    for (int start = from; start < to; start = reading.end) {
      if (reading.moveTo(start)) {
        for (int stop = Math.min(to, reading.end) - reading.base; reading.reader.docID() < stop; ) {
          reading.reader.nextPostings(stop, finder.block);
          append(finder.block, out);
        }
      }
    }
  }

  private void append(DocAndFloatFeatureBuffer block, Postings out) {
    int start = out.size;
    out.resize(start + block.size);
    spent += POSTING_COST * block.size;
    byte[] norms = finder.index.norms;
    for (int i = 0; i < block.size; i++) {
      int doc = reading.base + block.docs[i];
      out.values[start + i] = Postings.of(doc, scorer.score(block.features[i], norms[doc]));
    }
  }

  @Override
  public void probe(Candidates candidates) throws IOException {
    spent += (long) PROBE_COST * candidates.size;
    for (int i = 0; i < candidates.size; i++) {
      int doc = candidates.docs[i];
      if (probing.moveTo(doc) && probing.reader.docID() == doc - probing.base) {
        candidates.sums[i] += scorer.score(probing.reader.freq(), finder.index.norms[doc]);
      }
    }
  }

  @Override
  public void rewind() {
    reading.rewind();
    probing.rewind();
    if (account != null) {
      account.spent += spent;
    }
    spent = 0;
  }
}
