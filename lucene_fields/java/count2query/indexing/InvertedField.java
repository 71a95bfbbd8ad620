package count2query.indexing;

import count2query.scoring.IndexFields;
import java.io.IOException;
import java.nio.IntBuffer;
import org.apache.lucene.index.BaseTermsEnum;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefArray;
import org.apache.lucene.util.BytesRefComparator;
import org.apache.lucene.util.Counter;
import org.apache.lucene.util.IntsRefBuilder;

/**
 * One field's postings from Python. It offers only what Lucene asks of a field that it is writing:
 * one pass over the terms.
 *
 * <p>The layout is that of inversion.py: offsets by term, and then an entry {@code doc << 8 |
 * frequency} for each token. A term that a document repeats has several, which add up when read.
 */
final class InvertedField extends Terms {
  private final IntBuffer ints;
  private final BytesRefArray terms = new BytesRefArray(Counter.newCounter());
  private final IntsRefBuilder numbers = new IntsRefBuilder();

  InvertedField(Strings vocabulary, IntBuffer ints) {
    this.ints = ints;
    for (int number = 0; number < vocabulary.size(); number++) {
      if (ints.get(number) < ints.get(number + 1)) {
        terms.append(IndexFields.fit(vocabulary.get(number)));
        numbers.append(number);
      }
    }
  }

  @Override
  public TermsEnum iterator() {
    return new InOrder();
  }

  private final class InOrder extends BaseTermsEnum {
    private final BytesRefArray.IndexedBytesRefIterator sorted =
        terms.iterator(terms.sort(BytesRefComparator.NATURAL, false));
    private final Entries entries = new Entries(ints);
    private BytesRef term;

    @Override
    public BytesRef next() throws IOException {
      return term = sorted.next();
    }

    @Override
    public BytesRef term() {
      return term;
    }

    @Override
    public PostingsEnum postings(PostingsEnum reuse, int flags) {
      int number = numbers.intAt(sorted.ord());
      return entries.between(ints.get(number), ints.get(number + 1));
    }

    @Override
    public SeekStatus seekCeil(BytesRef text) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void seekExact(long ord) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long ord() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int docFreq() {
      throw new UnsupportedOperationException();
    }

    @Override
    public long totalTermFreq() {
      throw new UnsupportedOperationException();
    }

    @Override
    public ImpactsEnum impacts(int flags) {
      throw new UnsupportedOperationException();
    }
  }

  private static final class Entries extends PostingsEnum {
    private final IntBuffer sorted;
    private int at;
    private int end;
    private int doc;
    private int frequency;

    Entries(IntBuffer sorted) {
      this.sorted = sorted;
    }

    Entries between(int start, int stop) {
      at = start;
      end = stop;
      doc = -1;
      return this;
    }

    @Override
    public int nextDoc() {
      if (at == end) {
        return doc = NO_MORE_DOCS;
      }
      doc = sorted.get(at) >>> 8;
      frequency = sorted.get(at++) & 255;
      while (at < end && sorted.get(at) >>> 8 == doc) {
        frequency += sorted.get(at++) & 255;
      }
      return doc;
    }

    @Override
    public int docID() {
      return doc;
    }

    @Override
    public int freq() {
      return frequency;
    }

    @Override
    public int advance(int target) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long cost() {
      return end - at;
    }

    @Override
    public int nextPosition() {
      return -1;
    }

    @Override
    public int startOffset() {
      return -1;
    }

    @Override
    public int endOffset() {
      return -1;
    }

    @Override
    public BytesRef getPayload() {
      return null;
    }
  }

  @Override
  public long size() {
    return terms.size();
  }

  @Override
  public long getSumTotalTermFreq() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long getSumDocFreq() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getDocCount() {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasFreqs() {
    return true;
  }

  @Override
  public boolean hasOffsets() {
    return false;
  }

  @Override
  public boolean hasPositions() {
    return false;
  }

  @Override
  public boolean hasPayloads() {
    return false;
  }
}
