package count2query.scoring;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BytesRef;

/**
 * A bag of finished terms over both fields. It carries its similarity, so any {@link IndexSearcher}
 * ranks with it as we do, by Lucene's own disjunction and skipping.
 */
public final class ExpandedQuery extends Query {
  private final Map<BytesRef, Integer> counts = new TreeMap<>();
  private final ExpansionSimilarity similarity;

  /** {@code terms} has a line for each, repeats included. */
  public ExpandedQuery(String terms, ExpansionSimilarity similarity) {
    terms.lines().forEach(term -> counts.merge(new BytesRef(term), 1, Integer::sum));
    this.similarity = similarity;
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    allowClauses(2 * counts.size());
    BooleanQuery.Builder either = new BooleanQuery.Builder();
    for (Map.Entry<BytesRef, Integer> entry : counts.entrySet()) {
      for (String field : similarity.fields()) {
        Query term = new TermQuery(new Term(field, entry.getKey()));
        either.add(new BoostQuery(term, entry.getValue()), BooleanClause.Occur.SHOULD);
      }
    }
    IndexSearcher scoring = new BodySearcher(searcher.getTopReaderContext(), similarity);
    return scoring.rewrite(either.build()).createWeight(scoring, mode, boost);
  }

  /** Lucene's limit is one setting for the whole JVM, so it is only ever raised. */
  public static synchronized void allowClauses(int clauses) {
    IndexSearcher.setMaxClauseCount(Math.max(clauses, IndexSearcher.getMaxClauseCount()));
  }

  @Override
  public void visit(QueryVisitor visitor) {
    for (String field : similarity.fields()) {
      if (visitor.acceptField(field)) {
        Term[] terms = counts.keySet().stream().map(t -> new Term(field, t)).toArray(Term[]::new);
        visitor.consumeTerms(this, terms);
      }
    }
  }

  @Override
  public String toString(String field) {
    StringBuilder text = new StringBuilder("expanded(");
    counts.forEach((term, count) -> text.append((term.utf8ToString() + " ").repeat(count)));
    return text.append(similarity).append(")").toString();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ExpandedQuery that
        && counts.equals(that.counts)
        && similarity.equals(that.similarity);
  }

  @Override
  public int hashCode() {
    return Objects.hash(classHash(), counts, similarity);
  }
}
