package count2query.scoring;

import io.anserini.index.Constants;
import java.util.List;

/** The names in an index, and how Python's postings.py packs a posting into a long. */
public final class IndexFields {
  public static final String ID = Constants.ID;
  public static final String BODY = Constants.CONTENTS;
  public static final String EXP = "exp";
  public static final String RAW = Constants.RAW;
  public static final List<String> SCORED = List.of(BODY, EXP);
  public static final int FULL_BYTE = 255;

  /** The document lies above the code, and in the code the body's tf lies above exp's byte. */
  public static final int CODE_BITS = 36;

  private IndexFields() {}
}
