package count2query;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/** What single terms add to documents' scores, for explaining them and for exporting them. */
final class TermScores {
  private TermScores() {}

  /** How often a document's field holds each term. {@code terms} are separated by spaces. */
  static int[] frequencies(OpenIndex index, String field, String terms, int doc)
      throws IOException {
    LeafReaderContext leaf = index.leaves.get(ReaderUtil.subIndex(doc, index.leaves));
    String[] wanted = terms.split(" ");
    int[] frequencies = new int[wanted.length];
    for (int i = 0; i < wanted.length; i++) {
      Term term = new Term(field, Fields.fit(new BytesRef(wanted[i])));
      PostingsEnum postings = leaf.reader().postings(term, PostingsEnum.FREQS);
      boolean holds =
          postings != null && postings.advance(doc - leaf.docBase) == doc - leaf.docBase;
      frequencies[i] = holds ? postings.freq() : 0;
    }
    return frequencies;
  }

  /** The body's and exp's parts of a document's score, for a query that repeats one term. */
  static float[] parts(OpenIndex index, String repeated, ExpansionSimilarity similarity, int doc)
      throws IOException {
    Map.Entry<BytesRef, Integer> term = ExpandedQuery.count(repeated).entrySet().iterator().next();
    float[] parts = new float[Fields.SCORED.size()];
    for (StoredList list : new TermFinder(index).find(term.getKey(), term.getValue(), similarity)) {
      Candidates found = new Candidates();
      list.collect(doc, doc + 1, 0, found);
      parts[Fields.SCORED.indexOf(list.field)] = found.size > 0 ? (float) found.sums[0] : 0;
    }
    return parts;
  }

  /**
   * Writes every posting of a segment as three big-endian words: the document's place in the
   * segment, the term's number and the score. Returns a line of the terms and a line of the ids,
   * each separated by spaces; or null past the last segment.
   */
  static String dump(OpenIndex index, int segment, ExpansionSimilarity similarity, String file)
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
    Ids.Padded padded = index.ids.of(IntStream.range(leaf.docBase, end).toArray());
    List<String> ids = IntStream.range(0, end - leaf.docBase).mapToObj(padded::text).toList();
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
