package count2query;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/** A segment's final scores, for engines that lack our similarity. */
final class SegmentDump {
  private static final int IDS_AT_ONCE = 4096;

  private SegmentDump() {}

  /**
   * Writes every posting of a segment as three big-endian words: the document's place in the
   * segment, the term's number and the score. Returns a line of the terms and a line of the ids,
   * each separated by spaces; or null past the last segment.
   */
  static String write(OpenIndex index, int segment, ExpansionSimilarity similarity, String file)
      throws IOException {
    if (segment >= index.leaves.size()) {
      return null;
    }
    LeafReaderContext leaf = index.leaves.get(segment);
    TermFinder finder = new TermFinder(index);
    Candidates postings = new Candidates();
    int end = leaf.docBase + leaf.reader().maxDoc();
    List<String> terms = new ArrayList<>();
    try (var out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(file))))) {
      for (BytesRef term : termsOf(leaf)) {
        List<StoredList> lists = finder.find(term, 1, similarity);
        if (lists.isEmpty() || term.bytes[0] == ' ') { // no other engine knows our digests
          continue;
        }
        for (StoredList list : lists) {
          list.collect(leaf.docBase, end, 0, postings);
          list.rewind();
          for (int i = 0; i < postings.size; i++) {
            out.writeInt(postings.docs[i] - leaf.docBase);
            out.writeInt(terms.size());
            out.writeFloat((float) postings.sums[i]);
          }
        }
        terms.add(term.utf8ToString());
      }
    }
    List<String> ids = new ArrayList<>();
    for (int first = leaf.docBase; first < end; first += Math.min(IDS_AT_ONCE, end - first)) {
      int count = Math.min(IDS_AT_ONCE, end - first);
      Ids.Padded padded = index.ids.of(IntStream.range(first, first + count).toArray());
      IntStream.range(0, count).mapToObj(padded::text).forEach(ids::add);
    }
    return String.join(" ", terms) + "\n" + String.join(" ", ids);
  }

  private static SortedSet<BytesRef> termsOf(LeafReaderContext leaf) throws IOException {
    SortedSet<BytesRef> all = new TreeSet<>();
    for (String field : Fields.SCORED) {
      TermsEnum terms = Terms.getTerms(leaf.reader(), field).iterator();
      for (BytesRef term = terms.next(); term != null; term = terms.next()) {
        all.add(BytesRef.deepCopyOf(term));
      }
    }
    return all;
  }
}
