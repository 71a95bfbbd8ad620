package count2query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/**
 * The exact top k of a bag of terms, without walking the long lists. For one thread.
 *
 * <ol>
 *   <li>The rare terms' postings are all scored and added up. The frequent terms are probed for
 *       those documents alone, strongest first, and a document is dropped once it cannot reach the
 *       top k.
 *   <li>The other documents hold only frequent terms. Each of those in turn supplies the documents
 *       not yet seen, until the terms left cannot reach the top k together.
 * </ol>
 */
final class Ranker {
  /** A term is frequent if it has a posting for every so many documents. */
  private static final int FREQUENT = 64;

  private static final int CHUNK = 512;

  private final OpenIndex index;
  private final ScoredPostings postings;
  private final DocSet seen;
  private final TopHits top = new TopHits();
  private final List<ScoredPostings.Found> rare = new ArrayList<>();
  private final List<FrequentTerm> frequent = new ArrayList<>();

  /** The most that the frequent terms from each one on can add to a score. */
  private double[] reach;

  private int[] docs = new int[CHUNK + Long.SIZE];
  private double[] sums = new double[docs.length];

  Ranker(OpenIndex index) throws IOException {
    this.index = index;
    postings = new ScoredPostings(index);
    seen = new DocSet(index.norms.length);
  }

  TopHits.Hits search(String terms, ExpansionSimilarity similarity, int k) throws IOException {
    top.reset(k);
    seen.clear();
    sortTerms(terms, similarity);
    for (int i = 0; i < index.leaves.size() && !rare.isEmpty(); i++) {
      rankRare(index.leaves.get(i));
    }
    for (int lead = 0; lead < frequent.size(); lead++) {
      top.trim();
      rankLedBy(lead);
    }
    frequent.clear(); // so that the cache alone keeps them alive
    return top.finish(index);
  }

  private void sortTerms(String terms, ExpansionSimilarity similarity) throws IOException {
    rare.clear();
    frequent.clear();
    for (Map.Entry<BytesRef, Integer> entry : ExpandedQuery.count(terms).entrySet()) {
      var key = new FrequentTerms.Key(index, similarity, entry.getKey(), entry.getValue());
      FrequentTerm cached = FrequentTerms.get(key);
      ScoredPostings.Found found =
          cached == null ? postings.find(key.term(), key.count(), similarity) : null;
      if (found != null && found.postings() * FREQUENT > index.norms.length) {
        long bytes = FrequentTerm.bytes(index.norms.length, found.postings());
        cached = FrequentTerms.admit(key, bytes, () -> new FrequentTerm(index, found, postings));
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

  private void rankRare(LeafReaderContext leaf) throws IOException {
    postings.size = 0;
    for (ScoredPostings.Found term : rare) {
      postings.append(term, leaf);
    }
    seen.addAll(postings.docs, postings.size);
    int end = seen.number(leaf.docBase, leaf.docBase + leaf.reader().maxDoc(), 0);
    addUp(end);
    for (int start = 0; start < end; start += CHUNK) {
      finishScoring(start, keepHopeful(start, Math.min(start + CHUNK, end), reach[0]), 0);
    }
  }

  private void addUp(int size) {
    docs = ArrayUtil.growNoCopy(docs, size);
    sums = ArrayUtil.grow(sums, size);
    Arrays.fill(sums, 0, size, 0);
    for (int i = 0; i < postings.size; i++) {
      int place = seen.place(postings.docs[i]);
      docs[place] = postings.docs[i];
      sums[place] += postings.scores[i];
    }
  }

  private void rankLedBy(int lead) {
    long[] holds = frequent.get(lead).docs.words;
    int word = 0;
    while (word < holds.length && reach[lead] >= top.floor) {
      long[][] needed = neededAfter(lead);
      int size = 0;
      for (; word < holds.length && size < CHUNK; word++) {
        long bits = holds[word] & ~seen.words[word];
        seen.words[word] |= bits;
        for (long[] other : needed) {
          bits &= other[word];
        }
        for (; bits != 0; bits &= bits - 1) {
          docs[size++] = word << 6 | Long.numberOfTrailingZeros(bits);
        }
      }
      Arrays.fill(sums, 0, size, 0);
      finishScoring(0, size, lead);
    }
  }

  /** The sets of the later terms that a document cannot reach the top without. */
  private long[][] neededAfter(int lead) {
    int end = lead + 1;
    while (end < frequent.size() && reach[lead] - frequent.get(end).maxScore < top.floor) {
      end++;
    }
    long[][] needed = new long[end - lead - 1][];
    Arrays.setAll(needed, i -> frequent.get(lead + 1 + i).docs.words);
    return needed;
  }

  /** Adds the frequent terms from {@code first} on to some candidates, and offers those left. */
  private void finishScoring(int start, int end, int first) {
    for (int term = first; term < frequent.size() && start < end; term++) {
      probe(frequent.get(term), start, end);
      end = keepHopeful(start, end, reach[term + 1]);
    }
    for (int i = start; i < end; i++) {
      top.offer(docs[i], sums[i]);
    }
    top.tighten();
  }

  private void probe(FrequentTerm term, int start, int end) {
    for (int i = start; i < end; i++) {
      sums[i] += term.score(docs[i]);
    }
  }

  /** Moves up the candidates that {@code more} could lift into the top, and returns their end. */
  private int keepHopeful(int start, int end, double more) {
    double needed = top.floor - more;
    int kept = start;
    for (int i = start; i < end; i++) {
      double sum = sums[i];
      docs[kept] = docs[i];
      sums[kept] = sum;
      kept += (int) (~Double.doubleToRawLongBits(sum - needed) >>> 63);
    }
    return kept;
  }
}
