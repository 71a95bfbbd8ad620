package count2query;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Answers a batch of queries with one string in and one byte array out. Threads may share one. */
final class BatchSearcher {
  private static final ExecutorService HELPERS =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

  private final OpenIndex index;
  private final Queue<Ranker> idle = new ConcurrentLinkedQueue<>();

  BatchSearcher(OpenIndex index) {
    this.index = index;
  }

  /**
   * {@code queries} has a line of terms for each query. The answer is little-endian: an int with
   * the longest id's length, an int for each query with its number of hits, a float for each hit,
   * and each hit's id padded with zeros to that length.
   */
  byte[] search(String queries, ExpansionSimilarity similarity, int k, int threads)
      throws Exception {
    String[] lines = queries.split("\n", -1);
    TopHits.Hits[] results = new TopHits.Hits[lines.length];
    AtomicInteger next = new AtomicInteger();
    Callable<Void> work = () -> answer(lines, next, similarity, k, results);
    List<Future<Void>> helpers = new ArrayList<>();
    for (int i = 1; i < Math.min(threads, lines.length); i++) {
      helpers.add(HELPERS.submit(work));
    }
    work.call();
    for (Future<Void> helper : helpers) {
      helper.get();
    }
    return pack(results);
  }

  private Void answer(
      String[] lines, AtomicInteger next, ExpansionSimilarity similarity, int k, TopHits.Hits[] out)
      throws IOException {
    Ranker ranker = idle.poll();
    ranker = ranker == null ? new Ranker(index) : ranker;
    for (int i = next.getAndIncrement(); i < lines.length; i = next.getAndIncrement()) {
      out[i] = ranker.search(lines[i], similarity, k);
    }
    idle.add(ranker);
    return null;
  }

  private static byte[] pack(TopHits.Hits[] results) {
    int width = 1;
    long hits = 0;
    for (TopHits.Hits result : results) {
      hits += result.ids().length;
      for (byte[] id : result.ids()) {
        width = Math.max(width, id.length);
      }
    }
    long size = Integer.BYTES * (1L + results.length) + hits * (Float.BYTES + width);
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
    out.putInt(width);
    for (TopHits.Hits result : results) {
      out.putInt(result.ids().length);
    }
    int at = out.position() + Float.BYTES * (int) hits;
    for (TopHits.Hits result : results) {
      for (int i = 0; i < result.ids().length; i++, at += width) {
        out.putFloat(result.scores()[i]);
        System.arraycopy(result.ids()[i], 0, out.array(), at, result.ids()[i].length);
      }
    }
    return out.array();
  }
}
