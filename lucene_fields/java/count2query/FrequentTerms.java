package count2query;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;

/**
 * The JVM's one bounded cache of {@link FrequentTerm}s. It holds postings, never results, and a
 * query gets the same hits whatever is in it.
 *
 * <p>When it is full, a term makes way only for one with twice its postings, or after it has gone
 * unused for a long while. Plain least-recently-used would decode the same lists over and over.
 */
final class FrequentTerms {
  record Key(OpenIndex index, ExpansionSimilarity similarity, BytesRef term, int count) {}

  private static final long STALE_AFTER_LOOKUPS = 50_000;
  private static final long BUDGET =
      Long.getLong("count2query.cacheMegabytes", Runtime.getRuntime().maxMemory() / 4 >> 20) << 20;
  private static final Map<Key, Entry> ENTRIES = new LinkedHashMap<>(256, 0.75f, true);
  private static long used;
  private static long lookups;

  private static final class Entry {
    long postings;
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
  static FrequentTerm admit(
      Key key, long postings, long bytes, IOSupplier<FrequentTerm> build, boolean wait)
      throws IOException {
    Entry entry = reserve(key, postings, bytes);
    if (entry != null && !wait) {
      BatchSearcher.HELPERS.submit(() -> entry.built(build));
    }
    return entry != null && wait ? entry.built(build) : null;
  }

  private static synchronized Entry reserve(Key key, long postings, long bytes) {
    if (ENTRIES.containsKey(key)) {
      return ENTRIES.get(key);
    }
    while (used + bytes > BUDGET) {
      Key victim = bytes > BUDGET ? null : victimFor(postings);
      if (victim == null) {
        return null;
      }
      used -= ENTRIES.remove(victim).bytes;
    }
    Entry entry = new Entry();
    entry.postings = postings;
    entry.bytes = bytes;
    entry.lastUse = lookups;
    used += bytes;
    ENTRIES.put(key, entry);
    return entry;
  }

  private static Key victimFor(long postings) {
    Key victim = null;
    long fewest = postings / 2;
    for (Map.Entry<Key, Entry> held : ENTRIES.entrySet()) {
      if (lookups - held.getValue().lastUse > STALE_AFTER_LOOKUPS) {
        return held.getKey();
      }
      if (held.getValue().postings < fewest) {
        fewest = held.getValue().postings;
        victim = held.getKey();
      }
    }
    return victim;
  }

  static synchronized void forget(OpenIndex index) {
    ENTRIES.keySet().removeIf(key -> key.index == index);
    used = ENTRIES.values().stream().mapToLong(entry -> entry.bytes).sum();
  }
}
