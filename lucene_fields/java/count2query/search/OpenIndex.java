package count2query.search;

import count2query.scoring.BodyStatistics;
import count2query.scoring.ExpansionSimilarity;
import count2query.scoring.IndexFields;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/** An index open for reading, with what every query needs of it. Threads may share one. */
public final class OpenIndex implements Closeable {
  private static final int IDS_AT_ONCE = 4096;

  public final DirectoryReader reader;
  public final List<LeafReaderContext> leaves;
  final BodyStatistics statistics;
  final Ids ids;

  /** Each document's length as Lucene encodes it, which is the norm of both fields. */
  final byte[] norms;

  private final BatchSearcher searcher = new BatchSearcher(this);
  private final Directory directory;

  public OpenIndex(String folder) throws IOException {
    directory = FSDirectory.open(Path.of(folder));
    reader = DirectoryReader.open(directory);
    leaves = reader.leaves();
    statistics = BodyStatistics.of(reader);
    ids = new Ids(reader);
    norms = new byte[reader.maxDoc()];
    for (LeafReaderContext leaf : leaves) {
      NumericDocValues values = leaf.reader().getNormValues(IndexFields.BODY);
      while (values != null && values.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        norms[leaf.docBase + values.docID()] = (byte) values.longValue();
      }
    }
  }

  /** See {@link BatchSearcher#search}. */
  public byte[] search(String queries, ExpansionSimilarity similarity, int k) throws IOException {
    return searcher.search(queries, similarity, k);
  }

  /** The numbers of documents, of postings in the body and of postings in exp. */
  public long[] counts() throws IOException {
    long expPostings = reader.getSumDocFreq(IndexFields.EXP);
    return new long[] {reader.numDocs(), statistics.postings(), expPostings};
  }

  /** Reads every file and throws if a checksum is wrong. */
  public void checkIntegrity() throws IOException {
    for (LeafReaderContext leaf : leaves) {
      leaf.reader().checkIntegrity();
    }
  }

  /** Lucene's number for each of these ids, given a line each; -1 for one that is not here. */
  public int[] find(String ids) throws IOException {
    String[] wanted = ids.split("\n", -1);
    int[] docs = new int[wanted.length];
    Arrays.fill(docs, -1);
    for (LeafReaderContext leaf : leaves) {
      TermsEnum terms = leaf.reader().terms(IndexFields.ID).iterator();
      PostingsEnum postings = null;
      for (int i = 0; i < wanted.length; i++) {
        if (docs[i] < 0 && terms.seekExact(new BytesRef(wanted[i]))) {
          postings = terms.postings(postings, PostingsEnum.NONE);
          docs[i] = leaf.docBase + postings.nextDoc();
        }
      }
    }
    return docs;
  }

  /** The id and the stored text, or null, of each document in a range. */
  public String[] stored(int first, int count) throws IOException {
    StoredFields fields = reader.storedFields();
    String[] values = new String[2 * count];
    for (int i = 0; i < count; i++) {
      Document document = fields.document(first + i);
      values[2 * i] = document.get(IndexFields.ID);
      values[2 * i + 1] = document.get(IndexFields.RAW);
    }
    return values;
  }

  /** The ids of the documents from {@code from} up to {@code to}. */
  public List<String> idsBetween(int from, int to) throws IOException {
    List<String> found = new ArrayList<>();
    for (int first = from; first < to; first += Math.min(IDS_AT_ONCE, to - first)) {
      int count = Math.min(IDS_AT_ONCE, to - first);
      Ids.Found batch = ids.of(IntStream.range(first, first + count).toArray());
      IntStream.range(0, count).mapToObj(batch::text).forEach(found::add);
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    TermCache.forget(this);
    IOUtils.close(reader, directory);
  }
}
