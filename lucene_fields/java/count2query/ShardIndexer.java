package count2query;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.anserini.index.AbstractIndexer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;

/**
 * Indexes one JSONL shard on the calling thread. Anserini's own loop logs an error and commits the
 * documents before it; here any error reaches the caller and nothing is committed.
 */
final class ShardIndexer extends AbstractIndexer {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final Path shard;
  private final TermStream body = new TermStream(null);
  private final TermStream exp = new TermStream(body);
  private final Field id = new StringField(Fields.ID, "", Field.Store.YES);
  private final Field sortableId = new BinaryDocValuesField(Fields.ID, new BytesRef());
  private final Field raw = new StoredField(Fields.RAW, "");
  private final List<Field> withText =
      List.of(id, sortableId, counted(Fields.BODY, body), counted(Fields.EXP, exp), raw);

  private ShardIndexer(Args args, Path shard) {
    super(args);
    this.shard = shard;
  }

  /** Writes an index of the shard into {@code folder}, and returns the number of documents. */
  static long index(String shard, String folder, int bufferMegabytes) throws IOException {
    Args args = new Args();
    args.collectionClass = "JsonCollection";
    args.input = Path.of(folder).toRealPath().toString();
    args.index = folder;
    args.threads = 1;
    args.quiet = true;
    ShardIndexer indexer = new ShardIndexer(args, Path.of(shard));
    IndexWriterConfig config =
        new IndexWriterConfig(null)
            .setOpenMode(IndexWriterConfig.OpenMode.CREATE)
            .setSimilarity(ExpansionSimilarity.forIndexing())
            .setRAMBufferSizeMB(bufferMegabytes)
            .setMergePolicy(NoMergePolicy.INSTANCE)
            .setUseCompoundFile(false)
            .setCommitOnClose(false);
    try (Directory directory = FSDirectory.open(Path.of(folder), NoLockFactory.INSTANCE);
        IndexWriter writer = new IndexWriter(directory, config)) {
      indexer.writer = writer;
      indexer.run();
    }
    return indexer.counters.indexed.get();
  }

  @Override
  protected void processSegments(List<Path> discovered, AtomicInteger completed) {
    try (JsonParser parser = JSON.createParser(Files.newInputStream(shard))) {
      while (parser.nextToken() != null) {
        writer.addDocument(nextDocument(parser));
        counters.indexed.incrementAndGet();
      }
      writer.commit(); // run() would only log a failure of its own commit
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    completed.set(discovered.size());
  }

  private List<Field> nextDocument(JsonParser parser) throws IOException {
    boolean hasText = false;
    body.clear();
    exp.clear();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      switch (key) {
        case "id" -> {
          id.setStringValue(parser.getText());
          sortableId.setBytesValue(new BytesRef(parser.getText()));
        }
        case "body" -> readBody(parser);
        case "exp" -> readExp(parser);
        case "text" -> {
          raw.setStringValue(parser.getText());
          hasText = true;
        }
        default -> throw new IOException(shard + " has the unknown key " + key);
      }
    }
    return hasText ? withText : withText.subList(0, withText.size() - 1);
  }

  private void readBody(JsonParser parser) throws IOException {
    char[] text = parser.getTextCharacters();
    int start = parser.getTextOffset();
    int end = start + parser.getTextLength();
    for (int i = start; i <= end; i++) {
      if (i == end || text[i] == ' ') {
        body.add(text, start, i - start, 1);
        start = i + 1;
      }
    }
  }

  private void readExp(JsonParser parser) throws IOException {
    while (parser.nextFieldName() != null) {
      char[] term = parser.getTextCharacters();
      int length = parser.getTextLength();
      exp.add(term, 0, length, parser.nextIntValue(0));
    }
  }

  private static Field counted(String name, TermStream terms) {
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    return new Field(name, terms, type);
  }
}
