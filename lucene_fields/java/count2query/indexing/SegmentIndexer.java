package count2query.indexing;

import count2query.scoring.IndexFields;
import io.anserini.index.AbstractIndexer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.IntBuffer;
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
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.SmallFloat;

/**
 * Adds one segment to an index, on the calling thread, from postings that are already sorted.
 *
 * <p>Anserini's own loop logs an error and commits the documents before it. Here any error reaches
 * the caller, and nothing is committed.
 */
public final class SegmentIndexer extends AbstractIndexer {
  /**
   * {@code texts} may be empty. {@code lengths} has each document's tokens in the body and in exp.
   */
  private record Segment(
      Strings ids, Strings texts, IntBuffer lengths, InvertedField body, InvertedField exp) {}

  private final Segment segment;
  private final Substitution substitution;
  private final List<Field> document = new ArrayList<>();
  private final Field body = placeholder(IndexFields.BODY);
  private final Field exp = placeholder(IndexFields.EXP);
  private final Field id = new StringField(IndexFields.ID, "", Field.Store.YES);
  private final Field sortableId = new BinaryDocValuesField(IndexFields.ID, new BytesRef());
  private final Field raw = new StoredField(IndexFields.RAW, "");

  private SegmentIndexer(Args args, Segment segment) {
    super(args);
    this.segment = segment;
    substitution = new Substitution(segment.body, segment.exp, segment.ids.size());
  }

  /** The arrays are as Python's segments.py lays them out. */
  public static void add(
      String folder,
      byte[] ids,
      byte[] texts,
      byte[] terms,
      byte[] lengths,
      byte[] body,
      byte[] exp)
      throws IOException {
    Strings vocabulary = new Strings(terms);
    Segment segment =
        new Segment(
            new Strings(ids),
            new Strings(texts),
            Strings.ints(lengths),
            new InvertedField(vocabulary, Strings.ints(body)),
            new InvertedField(vocabulary, Strings.ints(exp)));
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
    if (segment.lengths.get(2 * doc + 1) > 0) {
      document.add(exp);
    }
    if (segment.texts.size() > 0) {
      raw.setStringValue(segment.texts.get(doc).utf8ToString());
      document.add(raw);
    }
    substitution.addNorm(SmallFloat.intToByte4(segment.lengths.get(2 * doc)));
    writer.addDocument(document);
  }

  private static Field placeholder(String name) {
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    type.setTokenized(false);
    return new Field(name, new BytesRef(name), type);
  }
}
