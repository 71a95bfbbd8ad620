package count2query.search;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.util.BytesRef;

/** A place in one term's postings in one field, which moves through all the segments in turn. */
final class Cursor {
  private static final int MAX_IDLE_READERS = 8;

  /** The segment's documents. */
  int base;

  int end;

  /** Null in a segment that lacks the term. */
  PostingsEnum reader;

  private final BytesRef term;
  private final TermFinder.SegmentField[] sources;
  private final TermState[] states;
  private int leaf = -1;

  Cursor(BytesRef term, TermFinder.SegmentField[] sources, TermState[] states) {
    this.term = term;
    this.sources = sources;
    this.states = states;
  }

  Cursor twin() {
    return new Cursor(term, sources, states);
  }

  /** Goes to the first posting from {@code doc} on, if its segment has the term. */
  boolean moveTo(int doc) throws IOException {
    if (doc >= end) {
      open(doc);
    }
    if (reader != null && reader.docID() < doc - base) {
      reader.advance(doc - base);
    }
    return reader != null;
  }

  private void open(int doc) throws IOException {
    release();
    while (doc >= end) {
      LeafReaderContext next = sources[++leaf].leaf();
      base = next.docBase;
      end = base + next.reader().maxDoc();
    }
    if (states[leaf] != null) {
      sources[leaf].terms().seekExact(term, states[leaf]);
      reader = sources[leaf].terms().postings(sources[leaf].idle().poll(), PostingsEnum.FREQS);
    }
  }

  private void release() {
    if (reader != null && sources[leaf].idle().size() < MAX_IDLE_READERS) {
      sources[leaf].idle().push(reader);
    }
    reader = null;
  }

  void rewind() {
    release();
    leaf = -1;
    end = 0;
  }
}
