package count2query.scoring;

import java.util.List;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.Similarity;

/**
 * BM25 over the body, plus BM25 over {@code exp} with a fractional term frequency.
 *
 * <pre>
 * K        = k1 * (1 - b + b * length / mean length)
 * score(t) = idf(t) * (gamma * tf / (tf + K) + x / (x + K)),   x = fullByte * byte / 255
 * </pre>
 *
 * <p>Length and idf are the body's in both parts, and the arithmetic is Lucene's own. With {@code
 * fullByte} 0 and gamma 1 the scores are exactly {@link BM25Similarity}'s.
 *
 * <p>Otherwise each part is rounded to about 22 bits of the term's highest possible score. The two
 * then add without error in a float, so a score does not depend on the order or the place in which
 * its parts were added, and ties are the same on every path.
 *
 * <p>Python's search/score.py does the same operations, and is tested against this bit for bit.
 */
public final class ExpansionSimilarity extends Similarity {
  private final BM25Similarity bm25;
  private final float gamma;
  private final float fullByte;
  private final String description;

  /** {@code fullByte} is the frequency that a byte of 255 stands for: lambda times scale. */
  public ExpansionSimilarity(float k1, float b, float gamma, float fullByte) {
    if (!(gamma >= 0 && fullByte >= 0 && Float.isFinite(gamma + fullByte))) {
      throw new IllegalArgumentException(
          "gamma " + gamma + " and fullByte " + fullByte + " must be finite and not negative");
    }
    this.bm25 = new BM25Similarity(k1, b);
    this.gamma = gamma;
    this.fullByte = fullByte;
    description = bm25 + " gamma=" + gamma + " fullByte=" + fullByte;
  }

  /** The fields that add to a score. */
  public List<String> fields() {
    if (fullByte == 0) {
      return gamma == 0 ? List.of() : List.of(IndexFields.BODY);
    }
    return gamma == 0 ? List.of(IndexFields.EXP) : IndexFields.SCORED;
  }

  /** For either field, the statistics must be those that {@link BodySearcher} gives. */
  @Override
  public SimScorer scorer(float boost, CollectionStatistics collection, TermStatistics... terms) {
    boolean body = !collection.field().equals(IndexFields.EXP);
    SimScorer part = bm25.scorer(body ? boost * gamma : boost, collection, terms);
    float grid = 0;
    if (fullByte > 0) {
      float idf = bm25.idfExplain(collection, terms).getValue().floatValue();
      grid = Math.scalb(1f, Math.getExponent(boost * idf * (gamma + 1)) + 1);
    }
    float unit = body ? 1 : Math.max(fullByte / IndexFields.FULL_BYTE, Float.MIN_NORMAL);
    return new FieldScorer(part, unit, grid);
  }

  private static final class FieldScorer extends SimScorer {
    private final SimScorer bm25;
    private final float unit;
    private final float grid;

    FieldScorer(SimScorer bm25, float unit, float grid) {
      this.bm25 = bm25;
      this.unit = unit;
      this.grid = grid;
    }

    @Override
    public float score(float freq, long norm) {
      return (bm25.score(freq * unit, norm) + grid) - grid;
    }

    @Override
    public Explanation explain(Explanation freq, long norm) {
      float stored = freq.getValue().floatValue();
      Explanation tf = Explanation.match(stored * unit, "freq, at " + unit + " for each of:", freq);
      Explanation part = bm25.explain(tf, norm);
      return Explanation.match(score(stored, norm), part.getDescription(), part.getDetails());
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ExpansionSimilarity that && toString().equals(that.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return description;
  }
}
