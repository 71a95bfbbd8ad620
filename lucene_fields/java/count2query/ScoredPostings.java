package count2query;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/** Finds terms and decodes their postings into arrays of documents and scores. For one thread. */
final class ScoredPostings {
  /** A query term: where its lists start in each field and segment, and how each field scores. */
  record Found(BytesRef term, TermState[][] states, SimScorer[] scorers, long postings) {}

  int[] docs = new int[0];
  float[] scores = new float[0];
  int size;

  private final OpenIndex index;
  private final TermsEnum[][] terms;
  private final PostingsEnum[][] reused;
  private final DocAndFloatFeatureBuffer block = new DocAndFloatFeatureBuffer();

  ScoredPostings(OpenIndex index) throws IOException {
    this.index = index;
    terms = new TermsEnum[Fields.SCORED.size()][index.leaves.size()];
    reused = new PostingsEnum[Fields.SCORED.size()][index.leaves.size()];
    for (int field = 0; field < Fields.SCORED.size(); field++) {
      for (LeafReaderContext leaf : index.leaves) {
        terms[field][leaf.ord] = Terms.getTerms(leaf.reader(), Fields.SCORED.get(field)).iterator();
      }
    }
  }

  /** Null if the term adds to no document's score. */
  Found find(BytesRef term, int count, ExpansionSimilarity similarity) throws IOException {
    TermState[][] states = new TermState[Fields.SCORED.size()][index.leaves.size()];
    long[] frequencies = new long[Fields.SCORED.size()];
    long postings = 0;
    for (int field = 0; field < Fields.SCORED.size(); field++) {
      boolean scored = similarity.fields().contains(Fields.SCORED.get(field));
      // The body is looked up even when it does not score, for its document frequency.
      for (int leaf = 0; (scored || field == 0) && leaf < index.leaves.size(); leaf++) {
        TermsEnum segment = terms[field][leaf];
        if (segment.seekExact(term)) {
          frequencies[field] += segment.docFreq();
          states[field][leaf] = scored ? segment.termState() : null;
        }
      }
      postings += scored ? frequencies[field] : 0;
    }
    if (postings == 0) {
      return null;
    }
    TermStatistics statistics = BodyStatistics.term(term, frequencies[0], frequencies[1]);
    SimScorer[] scorers = new SimScorer[Fields.SCORED.size()];
    for (int field = 0; field < Fields.SCORED.size(); field++) {
      var collection = index.statistics.collection(Fields.SCORED.get(field));
      scorers[field] = similarity.scorer(count, collection, statistics);
    }
    return new Found(term, states, scorers, postings);
  }

  /** Appends the term's postings in one segment: the body's in order, and then those of exp. */
  void append(Found found, LeafReaderContext leaf) throws IOException {
    for (int field = 0; field < Fields.SCORED.size(); field++) {
      TermState state = found.states[field][leaf.ord];
      if (state == null) {
        continue;
      }
      TermsEnum segment = terms[field][leaf.ord];
      segment.seekExact(found.term, state);
      if (size + segment.docFreq() > docs.length) {
        docs = ArrayUtil.grow(docs, size + segment.docFreq());
        scores = ArrayUtil.grow(scores, docs.length);
      }
      PostingsEnum postings = segment.postings(reused[field][leaf.ord], PostingsEnum.FREQS);
      reused[field][leaf.ord] = postings;
      postings.nextDoc();
      while (postings.docID() != DocIdSetIterator.NO_MORE_DOCS) {
        postings.nextPostings(DocIdSetIterator.NO_MORE_DOCS, block);
        appendBlock(found.scorers[field], leaf.docBase);
      }
    }
  }

  private void appendBlock(SimScorer scorer, int base) {
    byte[] norms = index.norms;
    for (int i = 0; i < block.size; i++) {
      int doc = base + block.docs[i];
      docs[size + i] = doc;
      scores[size + i] = scorer.score(block.features[i], norms[doc]);
    }
    size += block.size;
  }
}
