package count2query;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.util.BytesRef;

/**
 * Documents' ids, read from doc values a page at a time and kept while there is room. In a page they
 * are padded with zeros to one width, so an id is one read from memory.
 */
final class Ids {
  private static final int PAGE = 256;

  private final IndexReader reader;
  private final AtomicReferenceArray<byte[]> pages;
  private final AtomicLong room = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

  Ids(IndexReader reader) {
    this.reader = reader;
    pages = new AtomicReferenceArray<>(reader.maxDoc() / PAGE + 1);
  }

  /** The ids of these documents, perhaps with zeros after them. */
  byte[][] of(int[] docs) throws IOException {
    byte[][] ids = new byte[docs.length][];
    for (int i = 0; i < docs.length; i++) {
      byte[] page = pages.get(docs[i] / PAGE);
      ids[i] = page == null ? load(docs[i] / PAGE) : page;
    }
    // A loop that does nothing but read lets the processor wait for many ids at once.
    byte[] firsts = new byte[docs.length];
    for (int i = 0; i < docs.length; i++) {
      firsts[i] = ids[i][docs[i] % PAGE * (ids[i].length / PAGE)];
    }
    for (int i = 0; i < docs.length; i++) {
      int width = ids[i].length / PAGE;
      ids[i] = Arrays.copyOfRange(ids[i], docs[i] % PAGE * width, (docs[i] % PAGE + 1) * width);
      ids[i][0] = firsts[i];
    }
    return ids;
  }

  private byte[] load(int number) throws IOException {
    BinaryDocValues values = MultiDocValues.getBinaryValues(reader, Fields.ID);
    BytesRef[] ids = new BytesRef[Math.min(PAGE, reader.maxDoc() - number * PAGE)];
    int width = 0;
    for (int i = 0; i < ids.length; i++) {
      values.advanceExact(number * PAGE + i);
      ids[i] = BytesRef.deepCopyOf(values.binaryValue());
      width = Math.max(width, ids[i].length);
    }
    byte[] page = new byte[PAGE * width];
    for (int i = 0; i < ids.length; i++) {
      System.arraycopy(ids[i].bytes, 0, page, i * width, ids[i].length);
    }
    if (room.addAndGet(-page.length) > 0) {
      pages.set(number, page);
    }
    return page;
  }
}
