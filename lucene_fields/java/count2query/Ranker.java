package count2query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;

/**
 * The exact top k of a bag of terms, without walking the long lists. For one thread.
 *
 * <ol>
 *   <li>The rare terms' postings are all scored and added up, which gives the first candidates.
 *   <li>The frequent terms are probed for a candidate, strongest first, and it is dropped once it
 *       cannot reach the top k. The likeliest candidates go first, to raise that floor early.
 *   <li>If many candidates are left, or the frequent terms alone could reach the top k, their {@link
 *       Ceilings} say which documents still might, and only those are probed.
 * </ol>
 */
final class Ranker {
  /** A term is frequent if it has a posting for every so many documents. */
  private static final int FREQUENT = 40;

  /** Probing a candidate costs about as much as adding up the ceilings of so many documents. */
  private static final int PROBE_COST = 16;

  private static final int CHUNK = 512;
  private static final int MAX_CANDIDATES = 1 << 20;

  private final OpenIndex index;
  private final ScoredPostings postings;
  private final DocSet seen;
  private final Ceilings ceilings;
  private final TopHits top = new TopHits();
  private final List<ScoredPostings.Found> rare = new ArrayList<>();
  private final List<FrequentTerm> frequent = new ArrayList<>();

  /** The most that the frequent terms from each one on can add to a score. */
  private double[] reach;

  private final Candidates candidates = new Candidates();
  private final Candidates few = new Candidates();
  private final double[] bounds = new double[CHUNK];
  private boolean ceilingsReady;

  Ranker(OpenIndex index) throws IOException {
    this.index = index;
    postings = new ScoredPostings(index);
    seen = new DocSet(index.norms.length);
    ceilings = new Ceilings(seen.words.length);
  }

  /** Someone is waiting for a {@code lone} query, so it leaves what it can to another thread. */
  byte[] search(String terms, ExpansionSimilarity similarity, int k, boolean lone)
      throws IOException {
    top.reset(k);
    seen.clear();
    sortTerms(terms, similarity, lone);
    ceilingsReady = false;
    candidates.size = 0;
    for (LeafReaderContext leaf : rare.isEmpty() ? List.<LeafReaderContext>of() : index.leaves) {
      addRare(leaf);
      if (candidates.size > MAX_CANDIDATES || leaf.ord == index.leaves.size() - 1) {
        rankCandidates(k);
      }
    }
    top.trim();
    if (frequentSuffice()) {
      addUpCeilings();
      long likely = ceilings.reachedByAbout(k);
      if (likely > neededCeiling()) {
        rankUnseen(ceilings.reaching(likely));
        top.trim();
      }
      rankUnseen(ceilings.reaching(neededCeiling()));
    }
    frequent.clear(); // so that the cache alone keeps them alive
    return top.finish(index.ids);
  }

  private void sortTerms(String terms, ExpansionSimilarity similarity, boolean lone)
      throws IOException {
    rare.clear();
    frequent.clear();
    for (Map.Entry<BytesRef, Integer> entry : ExpandedQuery.count(terms).entrySet()) {
      var key = new FrequentTerms.Key(index, similarity, entry.getKey(), entry.getValue());
      FrequentTerm cached = FrequentTerms.get(key);
      ScoredPostings.Found found =
          cached == null ? postings.find(key.term(), key.count(), similarity) : null;
      if (found != null && found.postings() * FREQUENT > index.norms.length) {
        long bytes = FrequentTerm.bytes(index.norms.length, found);
        boolean wait = !lone || found.postings() * FREQUENT > 4L * index.norms.length;
        IOSupplier<FrequentTerm> build = () -> new FrequentTerm(index, found);
        cached = FrequentTerms.admit(key, found.postings(), bytes, build, wait);
      }
      if (cached != null) {
        frequent.add(cached);
      } else if (found != null) {
        rare.add(found);
      }
    }
    frequent.sort(Comparator.comparingDouble(term -> -term.maxScore));
    reach = new double[frequent.size() + 1];
    for (int i = frequent.size() - 1; i >= 0; i--) {
      reach[i] = reach[i + 1] + frequent.get(i).maxScore;
    }
  }

  private void addRare(LeafReaderContext leaf) throws IOException {
    postings.size = 0;
    for (ScoredPostings.Found term : rare) {
      postings.append(term, leaf);
    }
    seen.addAll(postings.docs, postings.size);
    int end = seen.number(leaf.docBase, leaf.docBase + leaf.reader().maxDoc(), candidates.size);
    candidates.append(postings, seen, end);
  }

  private void rankCandidates(int k) {
    if (candidates.size / 3 > k + 50L) {
      candidates.moveBest(k + k / 4 + 50, few);
      finishScoring(few, 0, few.size);
      top.trim();
    }
    int size = candidates.keep(0, candidates.size, top.floor - reach[0]);
    if (frequentSuffice() && top.floor >= 0 || (long) size * PROBE_COST > index.norms.length) {
      addUpCeilings();
    }
    for (int start = 0; start < size; start += CHUNK) {
      int end = Math.min(start + CHUNK, size);
      if (ceilingsReady) {
        ceilings.read(candidates.docs, start, end, bounds);
        end = candidates.keep(start, end, top.floor, bounds);
      } else {
        end = candidates.keep(start, end, top.floor - reach[0]);
      }
      finishScoring(candidates, start, end);
    }
    candidates.size = 0;
  }

  private boolean frequentSuffice() {
    return !frequent.isEmpty() && reach[0] >= top.floor;
  }

  private void addUpCeilings() {
    if (!ceilingsReady) {
      ceilings.addUp(frequent);
      ceilingsReady = true;
    }
  }

  private long neededCeiling() {
    return FrequentTerm.ceiling(Math.max(top.floor, 0));
  }

  private void rankUnseen(long[] hopeful) {
    int word = 0;
    while (word < hopeful.length) {
      int size = 0;
      for (; word < hopeful.length && size < CHUNK; word++) {
        for (long bits = hopeful[word] & ~seen.words[word]; bits != 0; bits &= bits - 1) {
          few.docs[size++] = word << 6 | Long.numberOfTrailingZeros(bits);
        }
      }
      seen.addAll(few.docs, size);
      Arrays.fill(few.sums, 0, size, 0);
      finishScoring(few, 0, size);
    }
  }

  /** Adds the frequent terms to some candidates, and offers those that stay hopeful. */
  private void finishScoring(Candidates some, int start, int end) {
    for (int term = 0; term < frequent.size() && start < end; term++) {
      some.probe(frequent.get(term), start, end);
      end = some.keep(start, end, top.floor - reach[term + 1]);
    }
    for (int i = start; i < end; i++) {
      top.offer(some.docs[i], some.sums[i]);
    }
    top.tighten();
  }
}
