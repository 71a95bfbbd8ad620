package count2query.search;

import count2query.scoring.BodyStatistics;
import count2query.scoring.ExpansionSimilarity;
import count2query.scoring.IndexFields;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.util.BytesRef;

/**
 * Looks terms up, and lends their postings Lucene's readers, which are dear to make. For one
 * thread.
 */
final class TermFinder {
  /** One field of one segment. */
  record SegmentField(LeafReaderContext leaf, TermsEnum terms, Deque<PostingsEnum> idle) {}

  final OpenIndex index;
  final DocAndFloatFeatureBuffer block = new DocAndFloatFeatureBuffer();
  final Postings scratch = new Postings();
  private final SegmentField[][] sources;

  TermFinder(OpenIndex index) throws IOException {
    this.index = index;
    sources = new SegmentField[IndexFields.SCORED.size()][index.leaves.size()];
    for (int field = 0; field < sources.length; field++) {
      for (LeafReaderContext leaf : index.leaves) {
        TermsEnum terms = Terms.getTerms(leaf.reader(), IndexFields.SCORED.get(field)).iterator();
        sources[field][leaf.ord] = new SegmentField(leaf, terms, new ArrayDeque<>());
      }
    }
  }

  /** The term's list in each field that scores and holds it, for a query that has it so often. */
  List<StoredList> find(BytesRef term, int count, ExpansionSimilarity similarity)
      throws IOException {
    List<StoredList> lists = new ArrayList<>();
    long inBody = 0;
    for (int field = 0; field < sources.length; field++) {
      String name = IndexFields.SCORED.get(field);
      boolean scored = similarity.fields().contains(name);
      TermState[] states = new TermState[index.leaves.size()];
      // The body is looked up even when it does not score, for its document frequency.
      long postings = scored || field == 0 ? seek(term, sources[field], states) : 0;
      inBody = field == 0 ? postings : inBody;
      if (scored && postings > 0) {
        TermStatistics statistics = BodyStatistics.term(term, inBody, postings);
        var scorer = similarity.scorer(count, index.statistics.collection(name), statistics);
        Cursor cursor = new Cursor(term, sources[field], states);
        lists.add(new StoredList(this, name, cursor, scorer, postings));
      }
    }
    return lists;
  }

  private static long seek(BytesRef term, SegmentField[] segments, TermState[] states)
      throws IOException {
    long postings = 0;
    for (int leaf = 0; leaf < segments.length; leaf++) {
      TermsEnum terms = segments[leaf].terms;
      if (terms.seekExact(term)) {
        postings += terms.docFreq();
        states[leaf] = terms.termState();
      }
    }
    return postings;
  }
}
