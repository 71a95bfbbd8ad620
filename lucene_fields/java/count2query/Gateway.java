package count2query;

import count2query.indexing.IndexJoiner;
import count2query.indexing.SegmentIndexer;
import count2query.scoring.ExpandedQuery;
import count2query.scoring.ExpansionSimilarity;
import count2query.tools.OpenIndex;
import count2query.tools.PostingsDump;
import count2query.tools.StockBm25;
import count2query.tools.TermScores;
import java.io.IOException;
import java.lang.ref.Reference;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.Version;

/**
 * All that Python calls. The methods are static because pyjnius keeps the receiver of an instance
 * method in an object that all threads share, so two threads can end up calling on one receiver.
 */
public final class Gateway {
  private Gateway() {}

  public static long heapBytes() {
    return Runtime.getRuntime().maxMemory();
  }

  /**
   * Throws OutOfMemoryError unless arguments of so many bytes fit. pyjnius does not check, and the
   * process would abort. Small ones are taken on trust, since segments are cut to fit the heap.
   */
  public static void checkRoom(long bytes) {
    if (bytes > heapBytes() / 8) {
      Reference.reachabilityFence(new long[(int) Math.min(bytes / Long.BYTES, 1 << 30)]);
    }
  }

  public static String luceneVersion() {
    return Version.LATEST.toString();
  }

  public static void loadIndexerInBackground() {
    Thread.ofPlatform().daemon().start(() -> SegmentIndexer.load());
  }

  public static void addSegment(
      String folder,
      byte[] ids,
      byte[] texts,
      byte[] records,
      byte[] norms,
      byte[] hasExp,
      byte[] terms,
      byte[] offsets,
      byte[] entries)
      throws IOException {
    SegmentIndexer.add(folder, ids, texts, records, norms, hasExp, terms, offsets, entries);
  }

  public static int join(String[] parts, String dropped, long tokens, String folder)
      throws IOException {
    return IndexJoiner.join(parts, dropped, tokens, folder);
  }

  public static Object open(String folder) throws IOException {
    return new OpenIndex(folder);
  }

  public static void close(Object index) throws IOException {
    ((OpenIndex) index).close();
  }

  public static int maxDoc(Object index) {
    return ((OpenIndex) index).reader.maxDoc();
  }

  public static long[] counts(Object index) throws IOException {
    return ((OpenIndex) index).counts();
  }

  public static int[] find(Object index, String ids) throws IOException {
    return ((OpenIndex) index).find(ids);
  }

  public static String[] stored(Object index, int[] docs) throws IOException {
    return ((OpenIndex) index).stored(docs);
  }

  public static byte[] postings(Object index, String term) throws IOException {
    return ((OpenIndex) index).postings(term);
  }

  public static String ids(Object index, int from, int to) throws IOException {
    return ((OpenIndex) index).ids(from, to);
  }

  public static Object similarity(float k1, float b, float gamma, float fullByte) {
    return new ExpansionSimilarity(k1, b, gamma, fullByte);
  }

  public static Query query(String terms, Object similarity) {
    return new ExpandedQuery(terms, (ExpansionSimilarity) similarity);
  }

  public static int[] frequencies(Object index, String field, String terms, int doc)
      throws IOException {
    return TermScores.frequencies((OpenIndex) index, field, terms, doc);
  }

  public static float[] fieldScores(
      Object index, String term, int count, Object similarity, int doc) throws IOException {
    return TermScores.byField(
        (OpenIndex) index, term, count, (ExpansionSimilarity) similarity, doc);
  }

  public static String dump(Object index, String field, int from, int to, String file)
      throws IOException {
    return PostingsDump.write((OpenIndex) index, field, from, to, file);
  }

  public static Object createStock(String folder) throws IOException {
    return StockBm25.create(folder);
  }

  public static void addStock(Object writer, String ids, String texts) throws IOException {
    StockBm25.add((IndexWriter) writer, ids, texts);
  }

  public static void closeStock(Object writer, boolean commit) throws IOException {
    try (IndexWriter closing = (IndexWriter) writer) {
      if (commit) {
        closing.commit();
      }
    }
  }

  public static float[] stockScores(Object index, String query, String ids, float k1, float b)
      throws IOException {
    OpenIndex stock = (OpenIndex) index;
    return StockBm25.score(stock, query, stock.find(ids), k1, b);
  }
}
