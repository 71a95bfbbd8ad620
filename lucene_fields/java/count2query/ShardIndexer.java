package count2query;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.anserini.index.AbstractIndexer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * Indexes one JSONL shard on the calling thread, with each byte of {@code exp} as a term frequency.
 *
 * <p>Anserini's own loop logs an error and commits the documents before it. Here any error reaches
 * the caller, and nothing is committed.
 */
final class ShardIndexer extends AbstractIndexer {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Keeps the numbers of a segment's terms and documents within InvertedField's 24 bits. */
  private static final long MAX_BUFFER_BYTES = 256L << 20;

  private final Path shard;
  private final long bufferBytes;
  private final PendingSegment pending = new PendingSegment();
  private final List<Field> document = new ArrayList<>();
  private final Field body = placeholder(Fields.BODY);
  private final Field exp = placeholder(Fields.EXP);
  private final BytesRefBuilder text = new BytesRefBuilder();
  private final Field id = new StringField(Fields.ID, "", Field.Store.YES);
  private final Field sortableId = new BinaryDocValuesField(Fields.ID, new BytesRef());
  private final Field raw = new StoredField(Fields.RAW, "");
  private int[] ends = new int[0];

  private ShardIndexer(Args args, Path shard, long bufferBytes) {
    super(args);
    this.shard = shard;
    this.bufferBytes = Math.min(bufferBytes, MAX_BUFFER_BYTES);
  }

  /** Writes an index of the shard into {@code folder}, and returns the number of documents. */
  static long index(String shard, String folder, long bufferBytes) throws IOException {
    Args args = new Args();
    args.collectionClass = "JsonCollection";
    args.input = folder;
    args.index = folder;
    args.threads = 1;
    args.quiet = true;
    ShardIndexer indexer;
    synchronized (ShardIndexer.class) { // or a second thread logs before the first has hushed it
      indexer = new ShardIndexer(args, Path.of(shard), bufferBytes);
    }
    try (Directory directory = FSDirectory.open(Path.of(folder), NoLockFactory.INSTANCE);
        IndexWriter writer = new IndexWriter(directory, indexer.pending.attach(config()))) {
      indexer.writer = writer;
      indexer.run();
    }
    return indexer.counters.indexed.get();
  }

  private static IndexWriterConfig config() {
    return new IndexWriterConfig(null)
        .setOpenMode(IndexWriterConfig.OpenMode.CREATE)
        .setMaxBufferedDocs(Integer.MAX_VALUE)
        .setRAMBufferSizeMB(IndexWriterConfig.DISABLE_AUTO_FLUSH)
        .setMergePolicy(NoMergePolicy.INSTANCE)
        .setUseCompoundFile(false)
        .setCommitOnClose(false);
  }

  @Override
  protected void processSegments(List<Path> discovered, AtomicInteger completed) {
    try (JsonParser parser = JSON.createParser(Files.newInputStream(shard))) {
      while (parser.nextToken() != null) {
        readDocument(parser);
        writer.addDocument(document);
        // The writer's own figure changes slowly and costs a lock, so it is not asked each time.
        long own = counters.indexed.incrementAndGet() % 1024 == 0 ? writer.ramBytesUsed() : 0;
        if (own + pending.body.bytes() + pending.exp.bytes() > bufferBytes) {
          writer.flush();
          pending.clear();
        }
      }
      writer.commit(); // run() would only log a failure of its own commit
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    completed.set(discovered.size());
  }

  private void readDocument(JsonParser parser) throws IOException {
    document.clear();
    for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
      parser.nextToken();
      switch (key) {
        case "id" -> {
          id.setStringValue(parser.getText());
          sortableId.setBytesValue(new BytesRef(parser.getText()));
          document.add(id);
          document.add(sortableId);
        }
        case "body" -> readBody(parser);
        case "exp" -> readExp(parser);
        case "text" -> {
          raw.setStringValue(parser.getText());
          document.add(raw);
        }
        default -> throw new IOException(shard + " has the unknown key " + key);
      }
    }
    pending.endDocument();
  }

  private void readBody(JsonParser parser) throws IOException {
    text.copyChars(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
    text.append((byte) ' ');
    text.grow(text.length() + Long.BYTES);
    // The ends are found first, with no branch for the processor to guess wrong at each word.
    ends = ArrayUtil.growNoCopy(ends, text.length());
    BytesRef term = new BytesRef(text.bytes(), 0, 0);
    int words = 0;
    for (int i = 0; i < text.length(); i++) {
      ends[words] = i;
      words += ((term.bytes[i] & 255 ^ ' ') - 1) >>> 31;
    }
    for (int i = 0; i < words; i++) {
      term.length = ends[i] - term.offset;
      pending.body.add(term, 1);
      term.offset = ends[i] + 1;
    }
    document.add(body);
  }

  private void readExp(JsonParser parser) throws IOException {
    for (String term = parser.nextFieldName(); term != null; term = parser.nextFieldName()) {
      text.copyChars(term);
      text.grow(Long.BYTES);
      pending.exp.add(text.get(), parser.nextIntValue(0));
    }
    if (pending.exp.endDocument() > 0) {
      document.add(exp);
    }
  }

  private static Field placeholder(String name) {
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    type.setTokenized(false);
    return new Field(name, new BytesRef(name), type);
  }
}
