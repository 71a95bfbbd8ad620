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
  /**
   * Some documents' ids. Id i lies in {@code pages[i]} from {@code starts[i]} on, padded with zeros
   * to that page's width. So one long id costs its own page room, and other ids no time.
   */
  record Found(long[][] pages, int[] starts, int[] lengths) {
    /** As UTF-8 bytes. */
    int compare(int one, int other) {
      int words = Math.ceilDiv(Math.min(lengths[one], lengths[other]), Long.BYTES);
      for (int i = 0; i < words; i++) {
        long word = Long.reverseBytes(pages[one][starts[one] + i]);
        long otherWord = Long.reverseBytes(pages[other][starts[other] + i]);
        if (word != otherWord) {
          return Long.compareUnsigned(word, otherWord);
        }
      }
      return Integer.compare(lengths[one], lengths[other]);
    }

    /** Whole words are copied, so up to 7 more bytes than the id has. */
    void copy(int id, byte[] out, int at) {
      for (int i = 0; Long.BYTES * i < lengths[id]; i++) {
        BitUtil.VH_LE_LONG.set(out, at + Long.BYTES * i, pages[id][starts[id] + i]);
      }
    }

    String text(int id) {
      byte[] bytes = new byte[lengths[id] + Long.BYTES];
      copy(id, bytes, 0);
      return new BytesRef(bytes, 0, lengths[id]).utf8ToString();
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
  Found of(int[] docs) throws IOException {
    long[][] found = new long[docs.length][];
    for (int i = 0; i < docs.length; i++) {
      long[] page = pages.get(docs[i] / PAGE);
      found[i] = page == null ? load(docs[i] / PAGE) : page;
    }
    int[] starts = new int[docs.length];
    int[] lengths = new int[docs.length];
    for (int i = 0; i < docs.length; i++) {
      int width = found[i].length / PAGE;
      starts[i] = (docs[i] & PAGE - 1) * width;
      lengths[i] = length(found[i], starts[i], width);
    }
    return new Found(found, starts, lengths);
  }

  /** In bytes. No id holds a zero byte, and the words are little-endian. */
  private static int length(long[] page, int start, int width) {
    int words = 1;
    while (words < width && page[start + words] != 0) {
      words++;
    }
    return Long.BYTES * words - Long.numberOfLeadingZeros(page[start + words - 1]) / Byte.SIZE;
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
