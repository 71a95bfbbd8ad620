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
      boolean holds = postings != null && postings.advance(doc - leaf.docBase) == doc - leaf.docBase;
      frequencies[i] = holds ? postings.freq() : 0;
    }
    return frequencies;
  }

  /** The body's and exp's parts of a document's score, for a query that repeats one term. */
  static float[] parts(OpenIndex index, String repeated, ExpansionSimilarity similarity, int doc)
      throws IOException {
    Map.Entry<BytesRef, Integer> term = ExpandedQuery.count(repeated).entrySet().iterator().next();
    var found = new ScoredPostings(index).find(term.getKey(), term.getValue(), similarity);
    float[] parts = new float[Fields.SCORED.size()];
    for (int i = 0; i < parts.length && found != null; i++) {
      int frequency = frequencies(index, Fields.SCORED.get(i), repeated, doc)[0];
      if (frequency > 0 && similarity.fields().contains(Fields.SCORED.get(i))) {
        parts[i] = found.scorers()[i].score(frequency, index.norms[doc]);
      }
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
    ScoredPostings postings = new ScoredPostings(index);
    List<String> terms = new ArrayList<>();
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(file))))) {
      for (BytesRef term : termsOf(leaf)) {
        ScoredPostings.Found found = postings.find(term, 1, similarity);
        if (found == null || term.bytes[0] == ' ') { // no other engine knows our digests
          continue;
        }
        postings.size = 0;
        postings.append(found, leaf);
        for (int i = 0; i < postings.size; i++) {
          out.writeInt(postings.docs[i] - leaf.docBase);
          out.writeInt(terms.size());
          out.writeFloat(postings.scores[i]);
        }
        terms.add(term.utf8ToString());
      }
    }
    List<String> ids = new ArrayList<>();
    int[] docs = IntStream.range(leaf.docBase, leaf.docBase + leaf.reader().maxDoc()).toArray();
    for (byte[] id : index.ids.of(docs)) {
      ids.add(new BytesRef(id).utf8ToString().trim());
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
