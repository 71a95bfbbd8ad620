package count2query.tools;

import count2query.scoring.ExpandedQuery;
import count2query.scoring.IndexFields;
import io.anserini.index.IndexCollection;
import io.anserini.search.query.BagOfWordsQueryGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;

/** Anserini's BM25 as it comes: its default analyzer and query, and no expansion. */
public final class StockBm25 {
  private StockBm25() {}

  public static IndexWriter create(String folder) throws IOException {
    IndexWriterConfig config =
        new IndexWriterConfig(IndexCollection.DEFAULT_ANALYZER)
            .setRAMBufferSizeMB(256)
            .setCommitOnClose(false);
    return new IndexWriter(FSDirectory.open(Path.of(folder), NoLockFactory.INSTANCE), config);
  }

  /** {@code ids} and {@code texts} have a line for each document. */
  public static void add(IndexWriter writer, String ids, String texts) throws IOException {
    FieldType counted = new FieldType();
    counted.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    String[] names = ids.split("\n", -1);
    String[] bodies = texts.split("\n", -1);
    for (int i = 0; i < names.length; i++) {
      Field id = new StringField(IndexFields.ID, names[i], Field.Store.NO);
      writer.addDocument(List.of(id, new Field(IndexFields.BODY, bodies[i], counted)));
    }
  }

  /** The score of each document, which is 0 if it holds none of the query's terms. */
  public static float[] score(OpenIndex index, String text, int[] docs, float k1, float b)
      throws IOException {
    ExpandedQuery.allowClauses(text.length());
    IndexSearcher searcher = new IndexSearcher(index.reader);
    searcher.setSimilarity(new BM25Similarity(k1, b));
    Query query =
        new BagOfWordsQueryGenerator()
            .buildQuery(IndexFields.BODY, IndexCollection.DEFAULT_ANALYZER, text);
    Weight weight = searcher.createWeight(searcher.rewrite(query), ScoreMode.COMPLETE, 1);
    List<Integer> ascending =
        IntStream.range(0, docs.length).boxed().sorted(Comparator.comparing(i -> docs[i])).toList();
    float[] scores = new float[docs.length];
    for (LeafReaderContext leaf : index.reader.leaves()) {
      Scorer scorer = weight.scorer(leaf);
      for (int i : scorer == null ? List.<Integer>of() : ascending) {
        int doc = docs[i] - leaf.docBase;
        if (doc >= 0 && doc < leaf.reader().maxDoc()) {
          int found = scorer.docID() < doc ? scorer.iterator().advance(doc) : scorer.docID();
          scores[i] = found == doc ? scorer.score() : 0;
        }
      }
    }
    return scores;
  }
}
