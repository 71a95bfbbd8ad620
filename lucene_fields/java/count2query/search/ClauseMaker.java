package count2query.search;

import count2query.scoring.ExpandedQuery;
import count2query.scoring.ExpansionSimilarity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/** Turns terms into clauses, from the cache if they are in it or have earned it. For one thread. */
final class ClauseMaker {
  private final OpenIndex index;
  private final TermFinder finder;
  private final Merger merger;

  ClauseMaker(OpenIndex index) throws IOException {
    this.index = index;
    finder = new TermFinder(index);
    merger = new Merger(index.reader.maxDoc());
  }

  /** {@code terms} are separated by spaces. */
  Clauses make(String terms, ExpansionSimilarity similarity) throws IOException {
    List<Clause> clauses = new ArrayList<>();
    for (Map.Entry<BytesRef, Integer> term : ExpandedQuery.count(terms).entrySet()) {
      add(new TermCache.Key(index, similarity, term.getKey(), term.getValue()), clauses);
    }
    return new Clauses(clauses);
  }

  private void add(TermCache.Key key, List<Clause> clauses) throws IOException {
    TermCache.Entry entry = TermCache.get(key);
    if (entry.term == null) {
      List<StoredList> lists = finder.find(key.term(), key.count(), key.similarity());
      merger.start(lists);
      TermCache.consider(key, entry, merger);
      if (entry.term == null) {
        for (StoredList list : lists) {
          Strategy.STORED_LIST.count();
          list.account = entry;
          clauses.add(list);
        }
        return;
      }
    }
    Clause clause = entry.term.clause();
    if (clause.postings() > 0) {
      (clause instanceof DenseTerm ? Strategy.DENSE_TERM : Strategy.SPARSE_TERM).count();
      clauses.add(clause);
    }
  }
}
