package count2query.scoring;

import io.anserini.index.Constants;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.BytesRef;

/** The names in an index, and how a term is spelled there. */
public final class IndexFields {
  public static final String ID = Constants.ID;
  public static final String BODY = Constants.CONTENTS;
  public static final String EXP = "exp";
  public static final String RAW = Constants.RAW;
  public static final List<String> SCORED = List.of(BODY, EXP);
  public static final int FULL_BYTE = 255;

  private IndexFields() {}

  /** The term itself, or a digest of one too long for Lucene. No real term starts with a space. */
  public static BytesRef fit(BytesRef term) {
    if (term.length <= IndexWriter.MAX_TERM_LENGTH) {
      return term;
    }
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(term.bytes, term.offset, term.length);
      String name = " " + HexFormat.of().formatHex(digest.digest());
      return new BytesRef(name.getBytes(StandardCharsets.US_ASCII));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
