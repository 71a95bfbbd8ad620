package count2query.search;

import count2query.scoring.ExpansionSimilarity;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.apache.lucene.util.BytesRef;

/**
 * The JVM's one bounded cache of {@link DecodedTerm}s. It holds postings, never results, and a
 * query gets the same hits whatever is in it.
 *
 * <p>A term that has been used once is likely to come again. So a short list is decoded at once,
 * and a long one as soon as reading it from Lucene has cost a little, or a lot if it would push
 * others out. The term that has gone unused longest goes first.
 */
final class TermCache {
  record Key(OpenIndex index, ExpansionSimilarity similarity, BytesRef term, int count) {}

  private static final long BUDGET =
      Long.getLong("count2query.cacheMegabytes", Runtime.getRuntime().maxMemory() / 3 >> 20) << 20;
  private static final int BYTES_PER_ENTRY = 300;

  // What each posting must have cost first, with room and without. See Clause.readingCost.
  private static final int PRICE = 1;
  private static final int PRICE_WHEN_FULL = 60;

  /** In one segment. */
  private static final int LOOKUP_COST = 1500;

  /** The stalest first. */
  private static final SequencedMap<Key, Entry> ENTRIES = new LinkedHashMap<>(256, 0.75f, true);

  private static long used;

  static final class Entry {
    volatile DecodedTerm term;

    /** What reading it from Lucene has cost. A lost update only delays its decoding. */
    long spent;

    private long bytes;
  }

  private TermCache() {}

  static synchronized Entry get(Key key) {
    Entry entry = ENTRIES.get(key);
    if (entry == null) {
      ENTRIES.put(key, entry = new Entry());
      resize(key, entry, 0);
    }
    return entry;
  }

  /** Decodes the term that {@code merger} has started on, if it has earned that. */
  static void consider(Key key, Entry entry, Merger merger) throws IOException {
    synchronized (entry) {
      if (entry.term == null && reserve(key, entry, merger)) {
        entry.term = DecodedTerm.of(merger);
      }
    }
  }

  private static synchronized boolean reserve(Key key, Entry entry, Merger merger) {
    long bytes = DecodedTerm.bytes(merger.most, merger.maxDoc);
    entry.spent += (long) LOOKUP_COST * key.index.leaves.size();
    long cost = (long) merger.most * (used + bytes > BUDGET ? PRICE_WHEN_FULL : PRICE);
    if (entry.spent < cost || bytes > BUDGET / 4 || ENTRIES.get(key) != entry) {
      return false;
    }
    resize(key, entry, bytes);
    return true;
  }

  private static void resize(Key key, Entry entry, long termBytes) {
    used -= entry.bytes;
    entry.bytes = BYTES_PER_ENTRY + key.term.length + termBytes;
    used += entry.bytes;
    while (used > BUDGET) {
      used -= ENTRIES.pollFirstEntry().getValue().bytes;
    }
  }

  static synchronized void forget(OpenIndex index) {
    ENTRIES.keySet().removeIf(key -> key.index == index);
    used = ENTRIES.values().stream().mapToLong(entry -> entry.bytes).sum();
  }
}
