package count2query.search;

import count2query.scoring.IndexFields;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.BytesRef;

/** Documents' ids, read from doc values a page at a time and kept while there is room. */
final class Ids {
  /** Ids padded with zeros to {@code width} little-endian words each. */
  record Padded(long[] words, int width) {
    int compare(int one, int other) {
      int start = one * width;
      int otherStart = other * width;
      for (int i = 0; i < width; i++) {
        long word = Long.reverseBytes(words[start + i]);
        long otherWord = Long.reverseBytes(words[otherStart + i]);
        if (word != otherWord) {
          return Long.compareUnsigned(word, otherWord);
        }
      }
      return 0;
    }

    void copy(int id, byte[] out, int at) {
      for (int i = 0; i < width; i++) {
        BitUtil.VH_LE_LONG.set(out, at + Long.BYTES * i, words[id * width + i]);
      }
    }

    String text(int id) {
      byte[] bytes = new byte[Long.BYTES * width];
      copy(id, bytes, 0);
      return new BytesRef(bytes).utf8ToString().trim();
    }
  }

  private static final int PAGE = 256;

  private final IndexReader reader;
  private final AtomicReferenceArray<long[]> pages;
  private final AtomicLong room = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

  Ids(IndexReader reader) {
    this.reader = reader;
    pages = new AtomicReferenceArray<>(reader.maxDoc() / PAGE + 1);
  }

  /** Each loop does little but read, which lets the processor wait for many ids at once. */
  Padded of(int[] docs) throws IOException {
    long[][] found = new long[docs.length][];
    for (int i = 0; i < docs.length; i++) {
      long[] page = pages.get(docs[i] / PAGE);
      found[i] = page == null ? load(docs[i] / PAGE) : page;
    }
    int width = 1;
    for (long[] page : found) {
      width = Math.max(width, page.length / PAGE);
    }
    long[] words = new long[Math.multiplyExact(docs.length, width)];
    for (int word = 0; word < width; word++) {
      for (int i = 0; i < docs.length; i++) {
        int own = found[i].length / PAGE;
        words[i * width + word] = word < own ? found[i][(docs[i] & PAGE - 1) * own + word] : 0;
      }
    }
    return new Padded(words, width);
  }

  private long[] load(int number) throws IOException {
    BinaryDocValues values = MultiDocValues.getBinaryValues(reader, IndexFields.ID);
    long[] page = new long[PAGE];
    for (int i = 0; i < Math.min(PAGE, reader.maxDoc() - number * PAGE); i++) {
      values.advanceExact(number * PAGE + i);
      BytesRef id = values.binaryValue();
      page = widened(page, Math.ceilDiv(id.length, Long.BYTES));
      for (int at = 0, start = i * (page.length / PAGE); at < id.length; at++) {
        page[start + at / Long.BYTES] |= (id.bytes[id.offset + at] & 255L) << Byte.SIZE * at;
      }
    }
    if (room.addAndGet(-(long) Long.BYTES * page.length) > 0) {
      pages.set(number, page);
    }
    return page;
  }

  private static long[] widened(long[] page, int width) {
    int before = page.length / PAGE;
    if (width <= before) {
      return page;
    }
    long[] wider = new long[PAGE * width];
    for (int i = 0; i < PAGE; i++) {
      System.arraycopy(page, i * before, wider, i * width, before);
    }
    return wider;
  }
}
