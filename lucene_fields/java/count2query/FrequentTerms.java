package count2query;

import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;

/**
 * The JVM's one bounded cache of {@link FrequentTerm}s. It holds postings, never results, and a
 * query gets the same hits whatever is in it.
 *
 * <p>When it is full, a term makes way only after it has gone unused for a long while. Plain
 * least-recently-used would decode the same lists over and over.
 */
final class FrequentTerms {
  record Key(OpenIndex index, ExpansionSimilarity similarity, BytesRef term, int count) {}

  private static final long STALE_AFTER_LOOKUPS = 5_000;
  private static final long BUDGET =
      Long.getLong("count2query.cacheMegabytes", Runtime.getRuntime().maxMemory() / 4 >> 20) << 20;
  private static final Map<Key, Entry> ENTRIES = new LinkedHashMap<>(256, 0.75f, true);
  private static long used;
  private static long lookups;

  private static final class Entry {
    long bytes;
    long lastUse;
    volatile FrequentTerm term;

    synchronized FrequentTerm built(IOSupplier<FrequentTerm> build) throws IOException {
      return term = term == null ? build.get() : term;
    }
  }

  private FrequentTerms() {}

  static synchronized FrequentTerm get(Key key) {
    Entry entry = ENTRIES.get(key);
    lookups++;
    if (entry == null) {
      return null;
    }
    entry.lastUse = lookups;
    return entry.term;
  }

  /**
   * Builds and keeps the term if there is room. Returns null if there is none, or if the caller
   * would rather go on without it while another thread builds it.
   */
  static FrequentTerm admit(Key key, long bytes, IOSupplier<FrequentTerm> build, boolean wait)
      throws IOException {
    Entry entry = reserve(key, bytes);
    if (entry != null && !wait) {
      BatchSearcher.HELPERS.submit(() -> entry.built(build));
    }
    return entry != null && wait ? entry.built(build) : null;
  }

  private static synchronized Entry reserve(Key key, long bytes) {
    if (ENTRIES.containsKey(key)) {
      return ENTRIES.get(key);
    }
    Iterator<Entry> oldestFirst = ENTRIES.values().iterator();
    while (used + bytes > BUDGET) {
      Entry oldest = oldestFirst.hasNext() ? oldestFirst.next() : null;
      if (oldest == null || lookups - oldest.lastUse < STALE_AFTER_LOOKUPS) {
        return null;
      }
      used -= oldest.bytes;
      oldestFirst.remove();
    }
    Entry entry = new Entry();
    entry.bytes = bytes;
    entry.lastUse = lookups;
    used += bytes;
    ENTRIES.put(key, entry);
    return entry;
  }

  static synchronized void forget(OpenIndex index) {
    ENTRIES.keySet().removeIf(key -> key.index == index);
    used = ENTRIES.values().stream().mapToLong(entry -> entry.bytes).sum();
  }
}
