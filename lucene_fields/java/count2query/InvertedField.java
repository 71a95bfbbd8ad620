package count2query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.BaseTermsEnum;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/**
 * One field's tokens, logged as they come and then turned into postings by one counting sort. It
 * offers only what Lucene asks of a field that it is writing: one pass over the terms.
 *
 * <p>A logged token is {@code term << 8 | frequency}, and a sorted one {@code doc << 8 |
 * frequency}. A term that a document repeats has several entries, which add up when read.
 */
final class InvertedField extends Terms {
  private static final int RECENT_BITS = 15;
  private static final int PAGE = 1 << 16;

  private BytesRefHash terms = new BytesRefHash();

  /** Pairs of a short term's bytes and its number, which spare most tokens the real hash table. */
  private final long[] recent = new long[2 << RECENT_BITS];

  private final List<int[]> log = new ArrayList<>();
  private int[] page;
  private int[] docEnds = new int[1];
  private int tokens;
  private int docs;

  /** The array must go on for eight bytes past the term's start. */
  void add(BytesRef term, int frequency) {
    if (frequency < 1 || frequency > Fields.FULL_BYTE) {
      throw new IllegalArgumentException("a weight is " + frequency + ", not from 1 to 255");
    }
    if (tokens % PAGE == 0) {
      log.add(page = new int[PAGE]);
    }
    page[tokens++ & PAGE - 1] = number(term) << 8 | frequency;
  }

  private int number(BytesRef term) {
    if (term.length > Long.BYTES) {
      return lookUp(term);
    }
    long key = (long) BitUtil.VH_LE_LONG.get(term.bytes, term.offset) << -Byte.SIZE * term.length;
    int slot = 2 * (int) ((key ^ key >>> 32) * 0x9E3779B97F4A7C15L >>> -RECENT_BITS);
    if (recent[slot] != key || recent[slot + 1] >>> 32 != term.length) {
      recent[slot] = key;
      recent[slot + 1] = (long) term.length << 32 | lookUp(term);
    }
    return (int) recent[slot + 1];
  }

  private int lookUp(BytesRef term) {
    int number = terms.add(Fields.fit(term));
    return number < 0 ? ~number : number;
  }

  /** Returns the document's number of tokens. */
  int endDocument() {
    docEnds = ArrayUtil.grow(docEnds, docs + 2);
    docEnds[++docs] = tokens;
    return tokens - docEnds[docs - 1];
  }

  void clear() {
    terms = new BytesRefHash();
    Arrays.fill(recent, 0);
    log.clear();
    tokens = docs = 0;
  }

  /** Roughly the most memory that it will take. */
  long bytes() {
    return 8L * tokens + 64L * terms.size();
  }

  @Override
  public TermsEnum iterator() {
    int[] starts = new int[terms.size() + 2];
    for (int i = 0; i < log.size(); i++) {
      count(log.get(i), Math.min(PAGE, tokens - i * PAGE), starts);
    }
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    int[] sorted = new int[tokens];
    int[][] pages = log.toArray(new int[0][]);
    for (int doc = 0; doc < docs; doc++) {
      place(doc, pages, starts, sorted);
    }
    return new InOrder(starts, sorted);
  }

  private static void count(int[] page, int size, int[] starts) {
    for (int i = 0; i < size; i++) {
      starts[(page[i] >>> 8) + 2]++;
    }
  }

  private void place(int doc, int[][] pages, int[] starts, int[] sorted) {
    for (int i = docEnds[doc]; i < docEnds[doc + 1]; i++) {
      int token = pages[i / PAGE][i & PAGE - 1];
      sorted[starts[(token >>> 8) + 1]++] = doc << 8 | token & 255;
    }
  }

  private final class InOrder extends BaseTermsEnum {
    private final int size = terms.size();
    private final int[] order = terms.sort();
    private final BytesRef term = new BytesRef();
    private final int[] starts;
    private final Entries entries;
    private int place = -1;

    InOrder(int[] starts, int[] sorted) {
      this.starts = starts;
      entries = new Entries(sorted);
    }

    @Override
    public BytesRef next() {
      return ++place < size ? terms.get(order[place], term) : null;
    }

    @Override
    public BytesRef term() {
      return term;
    }

    @Override
    public PostingsEnum postings(PostingsEnum reuse, int flags) {
      return entries.between(starts[order[place]], starts[order[place] + 1]);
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
    private final int[] sorted;
    private int at;
    private int end;
    private int doc;
    private int frequency;

    Entries(int[] sorted) {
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
      doc = sorted[at] >>> 8;
      frequency = sorted[at++] & 255;
      while (at < end && sorted[at] >>> 8 == doc) {
        frequency += sorted[at++] & 255;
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
