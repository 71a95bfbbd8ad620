package count2query;

import java.io.IOException;
import java.nio.ByteBuffer;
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
  static final ExecutorService HELPERS =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());

  private final OpenIndex index;
  private final Queue<Ranker> idle = new ConcurrentLinkedQueue<>();

  BatchSearcher(OpenIndex index) {
    this.index = index;
  }

  /** For each line of terms in {@code queries}, its hits as {@link TopHits#finish} lays them out. */
  byte[] search(String queries, ExpansionSimilarity similarity, int k, int threads)
      throws Exception {
    String[] lines = queries.split("\n", -1);
    byte[][] results = new byte[lines.length][];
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
    return join(results);
  }

  private Void answer(
      String[] lines, AtomicInteger next, ExpansionSimilarity similarity, int k, byte[][] out)
      throws IOException {
    Ranker ranker = idle.poll();
    ranker = ranker == null ? new Ranker(index) : ranker;
    for (int i = next.getAndIncrement(); i < lines.length; i = next.getAndIncrement()) {
      out[i] = ranker.search(lines[i], similarity, k, lines.length == 1);
    }
    idle.add(ranker);
    return null;
  }

  private static byte[] join(byte[][] results) {
    long size = 0;
    for (byte[] result : results) {
      size += result.length;
    }
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(size));
    for (byte[] result : results) {
      out.put(result);
    }
    return out.array();
  }
}
