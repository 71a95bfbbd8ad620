package count2query.indexing;

import count2query.scoring.IndexFields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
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
 * <p>The entries are those of postings.py. Each has both fields, and one with no frequency in this
 * field is passed over. Lucene leaves out a term that then has no posting.
 */
final class InvertedField extends Terms {
  /** What the two fields share: the terms in Lucene's order, and each one's entries. */
  static final class Lists {
    private final LongBuffer offsets;
    private final LongBuffer entries;
    private final BytesRefArray terms = new BytesRefArray(Counter.newCounter());
    private final IntsRefBuilder numbers = new IntsRefBuilder();
    private final BytesRefArray.SortState order;

    Lists(Strings vocabulary, byte[] offsets, byte[] entries) {
      this.offsets = longs(offsets);
      this.entries = longs(entries);
      for (int number = 0; number < vocabulary.size(); number++) {
        if (this.offsets.get(number) < this.offsets.get(number + 1)) {
          terms.append(vocabulary.get(number));
          numbers.append(number);
        }
      }
      order = terms.sort(BytesRefComparator.NATURAL, false);
    }

    InvertedField body() {
      return new InvertedField(this, Byte.SIZE, IndexFields.CODE_BITS - Byte.SIZE);
    }

    InvertedField exp() {
      return new InvertedField(this, 0, Byte.SIZE);
    }

    private static LongBuffer longs(byte[] bytes) {
      return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
    }
  }

  private final Lists lists;
  private final int shift;
  private final int mask;

  /** The field's frequency has so many {@code bits} of an entry, from bit {@code shift} up. */
  private InvertedField(Lists lists, int shift, int bits) {
    this.lists = lists;
    this.shift = shift;
    mask = (1 << bits) - 1;
  }

  @Override
  public TermsEnum iterator() {
    return new InOrder();
  }

  private final class InOrder extends BaseTermsEnum {
    private final BytesRefArray.IndexedBytesRefIterator sorted = lists.terms.iterator(lists.order);
    private final Entries entries = new Entries(lists.entries, shift, mask);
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
      int number = lists.numbers.intAt(sorted.ord());
      return entries.between((int) lists.offsets.get(number), (int) lists.offsets.get(number + 1));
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
    private final LongBuffer sorted;
    private final int shift;
    private final int mask;
    private int at;
    private int end;
    private int doc;
    private int frequency;

    Entries(LongBuffer sorted, int shift, int mask) {
      this.sorted = sorted;
      this.shift = shift;
      this.mask = mask;
    }

    Entries between(int start, int stop) {
      at = start;
      end = stop;
      doc = -1;
      return this;
    }

    @Override
    public int nextDoc() {
      while (at < end) {
        long entry = sorted.get(at++);
        frequency = (int) (entry >>> shift) & mask;
        if (frequency > 0) {
          return doc = (int) (entry >>> IndexFields.CODE_BITS);
        }
      }
      return doc = NO_MORE_DOCS;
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
    return -1; // not known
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
