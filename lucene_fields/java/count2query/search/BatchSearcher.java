package count2query.search;

import count2query.scoring.ExpansionSimilarity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Answers a batch of queries with one string in and one byte array out. Threads may share one. */
final class BatchSearcher {
  private record Scratch(ClauseMaker maker, Ranker ranker) {}

  private final OpenIndex index;
  private final Deque<Scratch> idle = new ConcurrentLinkedDeque<>();

  BatchSearcher(OpenIndex index) {
    this.index = index;
  }

  /** For each line of terms in {@code queries}, its hits as {@link HitList#pack} lays them out. */
  byte[] search(String queries, ExpansionSimilarity similarity, int k) throws IOException {
    Scratch own = idle.poll();
    own =
        own == null ? new Scratch(new ClauseMaker(index), new Ranker(index.reader.maxDoc())) : own;
    String[] lines = queries.split("\n", -1);
    byte[][] results = new byte[lines.length][];
    long size = 0;
    for (int i = 0; i < lines.length; i++) {
      long[] hits = own.ranker.rank(own.maker.make(lines[i], similarity), k);
      results[i] = HitList.best(hits, k, index.ids).pack(k);
      size += results[i].length;
    }
    idle.push(own); // not after an exception, which may have left it in mid-query
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(size));
    for (byte[] result : results) {
      out.put(result);
    }
    return out.array();
  }
}
