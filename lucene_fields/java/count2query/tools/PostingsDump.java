package count2query.tools;

import count2query.scoring.IndexFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.OutputStreamIndexOutput;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/** One field's postings, for making the posting files of an index that has none. */
public final class PostingsDump {
  private static final int BUFFER_BYTES = 1 << 16;

  private PostingsDump() {}

  /**
   * For the documents from {@code from} up to {@code to}, writes each list's entries and then the
   * lists' offsets, as little-endian longs. Returns a line for each list, with its term. A term has
   * a list for each segment.
   */
  public static String write(OpenIndex index, String field, int from, int to, String file)
      throws IOException {
    StringBuilder spellings = new StringBuilder();
    long[] offsets = new long[1];
    int lists = 0;
    long entries = 0;
    try (var out =
        new OutputStreamIndexOutput(
            file, file, Files.newOutputStream(Path.of(file)), BUFFER_BYTES)) {
      for (LeafReaderContext leaf : index.reader.leaves()) {
        int first = Math.max(from - leaf.docBase, 0);
        int end = Math.min(to - leaf.docBase, leaf.reader().maxDoc());
        TermsEnum terms = Terms.getTerms(leaf.reader(), field).iterator();
        PostingsEnum postings = null;
        for (BytesRef term; first < end && (term = terms.next()) != null; ) {
          postings = terms.postings(postings, PostingsEnum.FREQS);
          for (int doc = postings.advance(first); doc < end; doc = postings.nextDoc()) {
            long place = leaf.docBase + doc - from;
            out.writeLong(place << IndexFields.CODE_BITS | postings.freq());
            entries++;
          }
          if (entries > offsets[lists]) {
            spellings.append(term.utf8ToString()).append('\n');
            offsets = ArrayUtil.grow(offsets, ++lists + 1);
            offsets[lists] = entries;
          }
        }
      }
      for (int i = 0; i <= lists; i++) {
        out.writeLong(offsets[i]);
      }
    }
    return spellings.toString();
  }
}
