package count2query;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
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
final class OpenIndex implements Closeable {
  final DirectoryReader reader;
  final List<LeafReaderContext> leaves;
  final BodyStatistics statistics;
  final Ids ids;

  /** Each document's length as Lucene encodes it, which is the norm of both fields. */
  final byte[] norms;

  final BatchSearcher searcher = new BatchSearcher(this);
  private final Directory directory;

  OpenIndex(String folder) throws IOException {
    directory = FSDirectory.open(Path.of(folder));
    reader = DirectoryReader.open(directory);
    leaves = reader.leaves();
    statistics = BodyStatistics.of(reader);
    ids = new Ids(reader);
    norms = new byte[reader.maxDoc()];
    for (LeafReaderContext leaf : leaves) {
      NumericDocValues values = leaf.reader().getNormValues(Fields.BODY);
      while (values != null && values.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        norms[leaf.docBase + values.docID()] = (byte) values.longValue();
      }
    }
  }

  /** The numbers of documents, of postings in the body and of postings in exp. */
  long[] counts() throws IOException {
    return new long[] {reader.numDocs(), statistics.postings(), reader.getSumDocFreq(Fields.EXP)};
  }

  /** Reads every file and throws if a checksum is wrong. */
  void checkIntegrity() throws IOException {
    for (LeafReaderContext leaf : leaves) {
      leaf.reader().checkIntegrity();
    }
  }

  /** Lucene's number for each of these ids, given a line each; -1 for one that is not here. */
  int[] find(String ids) throws IOException {
    String[] wanted = ids.split("\n", -1);
    int[] docs = new int[wanted.length];
    Arrays.fill(docs, -1);
    for (LeafReaderContext leaf : leaves) {
      TermsEnum terms = leaf.reader().terms(Fields.ID).iterator();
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
  String[] stored(int first, int count) throws IOException {
    StoredFields fields = reader.storedFields();
    String[] values = new String[2 * count];
    for (int i = 0; i < count; i++) {
      Document document = fields.document(first + i);
      values[2 * i] = document.get(Fields.ID);
      values[2 * i + 1] = document.get(Fields.RAW);
    }
    return values;
  }

  @Override
  public void close() throws IOException {
    TermCache.forget(this);
    IOUtils.close(reader, directory);
  }
}
