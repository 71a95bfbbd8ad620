package count2query.tools;

import count2query.scoring.ExpansionSimilarity;
import count2query.scoring.IndexFields;
import count2query.search.OpenIndex;
import count2query.search.ScoredPostings;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/** A segment's final scores, for engines that lack our similarity. */
public final class SegmentDump {
  private SegmentDump() {}

  /**
   * Writes every posting of a segment as three big-endian words: the document's place in the
   * segment, the term's number and the score. Returns a line of the terms and a line of the ids,
   * each separated by spaces; or null past the last segment.
   */
  public static String write(
      OpenIndex index, int segment, ExpansionSimilarity similarity, String file)
      throws IOException {
    if (segment >= index.leaves.size()) {
      return null;
    }
    LeafReaderContext leaf = index.leaves.get(segment);
    ScoredPostings postings = new ScoredPostings(index, similarity);
    int end = leaf.docBase + leaf.reader().maxDoc();
    List<String> terms = new ArrayList<>();
    try (var out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(file))))) {
      ScoredPostings.Visitor write =
          (field, doc, score) -> {
            out.writeInt(doc - leaf.docBase);
            out.writeInt(terms.size());
            out.writeFloat(score);
          };
      for (BytesRef term : termsOf(leaf)) {
        if (term.bytes[0] != ' ') { // no other engine knows our digests of long terms
          postings.visit(term, 1, leaf.docBase, end, write);
          terms.add(term.utf8ToString());
        }
      }
    }
    List<String> ids = index.idsBetween(leaf.docBase, end);
    return String.join(" ", terms) + "\n" + String.join(" ", ids);
  }

  private static SortedSet<BytesRef> termsOf(LeafReaderContext leaf) throws IOException {
    SortedSet<BytesRef> all = new TreeSet<>();
    for (String field : IndexFields.SCORED) {
      TermsEnum terms = Terms.getTerms(leaf.reader(), field).iterator();
      for (BytesRef term = terms.next(); term != null; term = terms.next()) {
        all.add(BytesRef.deepCopyOf(term));
      }
    }
    return all;
  }
}
