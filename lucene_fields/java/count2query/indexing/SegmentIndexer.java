package count2query.indexing;

import count2query.scoring.IndexFields;
import io.anserini.index.AbstractIndexer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.codecs.Codec;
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
 * Adds one segment to an index, on the calling thread, from postings that are already sorted.
 *
 * <p>Anserini's own loop logs an error and commits the documents before it. Here any error reaches
 * the caller, and nothing is committed.
 */
public final class SegmentIndexer extends AbstractIndexer {
  /** The texts and the records may be empty. The two arrays have a byte for each document. */
  private record Segment(
      Strings ids,
      Strings texts,
      Strings records,
      byte[] norms,
      byte[] hasExp,
      InvertedField.Lists lists) {}

  private final Segment segment;
  private final Substitution substitution;
  private final List<Field> document = new ArrayList<>();
  private final Field body = placeholder(IndexFields.BODY);
  private final Field exp = placeholder(IndexFields.EXP);
  private final Field id = new StringField(IndexFields.ID, "", Field.Store.YES);
  private final Field sortableId = new BinaryDocValuesField(IndexFields.ID, new BytesRef());
  private final Field raw = new StoredField(IndexFields.RAW, "");
  private final Field contents = new StoredField(IndexFields.BODY, "");

  private SegmentIndexer(Args args, Segment segment) {
    super(args);
    this.segment = segment;
    substitution = new Substitution(segment.lists.body(), segment.lists.exp(), segment.norms);
  }

  /** Loads Anserini's logging, with this class, and Lucene's codecs. That takes half a second. */
  public static void load() {
    Codec.getDefault();
  }

  /** The arrays are as Python's segments.py lays them out. */
  public static void add(
      String folder,
      byte[] ids,
      byte[] texts,
      byte[] records,
      byte[] norms,
      byte[] hasExp,
      byte[] terms,
      byte[] offsets,
      byte[] entries)
      throws IOException {
    var lists = new InvertedField.Lists(new Strings(terms), offsets, entries);
    Segment segment =
        new Segment(
            new Strings(ids), new Strings(texts), new Strings(records), norms, hasExp, lists);
    Args args = new Args();
    args.collectionClass = "JsonCollection";
    args.input = folder;
    args.index = folder;
    args.threads = 1;
    args.quiet = true;
    SegmentIndexer indexer;
    synchronized (SegmentIndexer.class) { // or a second thread logs before the first has hushed it
      indexer = new SegmentIndexer(args, segment);
    }
    try (Directory directory = FSDirectory.open(Path.of(folder), NoLockFactory.INSTANCE);
        IndexWriter writer = new IndexWriter(directory, indexer.substitution.attach(config()))) {
      indexer.writer = writer;
      indexer.run();
    }
  }

  private static IndexWriterConfig config() {
    return new IndexWriterConfig(null)
        .setMaxBufferedDocs(Integer.MAX_VALUE)
        .setRAMBufferSizeMB(IndexWriterConfig.DISABLE_AUTO_FLUSH)
        .setMergePolicy(NoMergePolicy.INSTANCE)
        .setUseCompoundFile(false)
        .setCommitOnClose(false);
  }

  @Override
  protected void processSegments(List<Path> discovered, AtomicInteger completed) {
    try {
      for (int doc = 0; doc < segment.ids.size(); doc++) {
        addDocument(doc);
      }
      writer.commit(); // run() would only log a failure of its own commit
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    counters.indexed.set(writer.getDocStats().numDocs);
    completed.set(discovered.size());
  }

  private void addDocument(int doc) throws IOException {
    BytesRef name = segment.ids.get(doc);
    id.setStringValue(name.utf8ToString());
    sortableId.setBytesValue(name);
    document.clear();
    document.add(id);
    document.add(sortableId);
    document.add(body);
    if (segment.hasExp[doc] != 0) {
      document.add(exp);
    }
    if (segment.records.size() > 0) {
      raw.setStringValue(segment.records.get(doc).utf8ToString());
      contents.setStringValue(segment.texts.get(doc).utf8ToString());
      document.add(raw);
      document.add(contents);
    } else if (segment.texts.size() > 0) {
      raw.setStringValue(segment.texts.get(doc).utf8ToString());
      document.add(raw);
    }
    substitution.nextDocument();
    writer.addDocument(document);
  }

  private static Field placeholder(String name) {
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    type.setTokenized(false);
    return new Field(name, new BytesRef(name), type);
  }
}
