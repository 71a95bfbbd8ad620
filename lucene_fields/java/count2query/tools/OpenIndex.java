package count2query.tools;

import count2query.scoring.BodyStatistics;
import count2query.scoring.IndexFields;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.StringJoiner;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.store.ByteBuffersDataOutput;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/** An index open for reading, which may be a stock one. Threads may share it. */
public final class OpenIndex implements Closeable {
  public final DirectoryReader reader;
  private final Directory directory;
  private final Bits liveDocs;

  public OpenIndex(String folder) throws IOException {
    directory = FSDirectory.open(Path.of(folder));
    reader = DirectoryReader.open(directory);
    liveDocs = MultiBits.getLiveDocs(reader);
  }

  /** The numbers of documents and of tokens in their bodies. */
  public long[] counts() throws IOException {
    return new long[] {reader.numDocs(), BodyStatistics.of(reader).tokens()};
  }

  /** Lucene's number for each of these ids, given a line each; -1 for one that is not here. */
  public int[] find(String ids) throws IOException {
    String[] wanted = ids.split("\n", -1);
    int[] docs = new int[wanted.length];
    Arrays.fill(docs, -1);
    for (LeafReaderContext leaf : reader.leaves()) {
      TermsEnum terms = Terms.getTerms(leaf.reader(), IndexFields.ID).iterator();
      PostingsEnum postings = null;
      for (int i = 0; i < wanted.length; i++) {
        if (docs[i] >= 0 || !terms.seekExact(new BytesRef(wanted[i]))) {
          continue;
        }
        // A passage that was replaced may still be here, marked as deleted.
        postings = terms.postings(postings, PostingsEnum.NONE);
        while (postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
          if (isLive(leaf.docBase + postings.docID())) {
            docs[i] = leaf.docBase + postings.docID();
          }
        }
      }
    }
    return docs;
  }

  /** Each document's id, raw field and contents, with null for what is not stored or is deleted. */
  public String[] stored(int[] docs) throws IOException {
    StoredFields fields = reader.storedFields();
    String[] values = new String[3 * docs.length];
    for (int i = 0; i < docs.length; i++) {
      if (isLive(docs[i])) {
        Document document = fields.document(docs[i]);
        values[3 * i] = document.get(IndexFields.ID);
        values[3 * i + 1] = document.get(IndexFields.RAW);
        values[3 * i + 2] = document.get(IndexFields.BODY);
      }
    }
    return values;
  }

  /** Each document whose body holds the term, and its frequency there, as little-endian ints. */
  public byte[] postings(String term) throws IOException {
    ByteBuffersDataOutput out = new ByteBuffersDataOutput();
    PostingsEnum postings =
        MultiTerms.getTermPostingsEnum(
            reader, IndexFields.BODY, new BytesRef(term), PostingsEnum.FREQS);
    while (postings != null && postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
      if (isLive(postings.docID())) {
        out.writeInt(postings.docID());
        out.writeInt(postings.freq());
      }
    }
    return out.toArrayCopy();
  }

  /** The ids of the documents from {@code from} up to {@code to}, a line each. */
  public String ids(int from, int to) throws IOException {
    BinaryDocValues values = MultiDocValues.getBinaryValues(reader, IndexFields.ID);
    StringJoiner lines = new StringJoiner("\n");
    for (int doc = from; doc < to; doc++) {
      values.advanceExact(doc);
      lines.add(values.binaryValue().utf8ToString());
    }
    return lines.toString();
  }

  private boolean isLive(int doc) {
    return liveDocs == null || liveDocs.get(doc);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(reader, directory);
  }
}
