package count2query;

import java.nio.CharBuffer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.BytesTermAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.AttributeFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.UnicodeUtil;

/** One field of one document, as finished terms with their frequencies. Reused for each document. */
final class TermStream extends TokenStream {
  private final BytesTermAttribute term = addAttribute(BytesTermAttribute.class);
  private final TermFrequencyAttribute frequency = addAttribute(TermFrequencyAttribute.class);
  private final BytesRef current = new BytesRef();
  private final TermStream body;
  private byte[] bytes = new byte[1024];
  private int[] ends = new int[128];
  private int[] frequencies = new int[128];
  private int size;
  private int next;

  /** A stream for {@code exp} knows the body that it expands; the body's own takes null. */
  TermStream(TermStream body) {
    super(AttributeFactory.DEFAULT_ATTRIBUTE_FACTORY);
    this.body = body == null ? this : body;
  }

  int bodyLength() {
    return body.size;
  }

  void clear() {
    size = 0;
  }

  void add(char[] text, int start, int length, int count) {
    int at = size == 0 ? 0 : ends[size - 1];
    if (size == ends.length) {
      ends = ArrayUtil.grow(ends);
      frequencies = ArrayUtil.growExact(frequencies, ends.length);
    }
    if (at + UnicodeUtil.maxUTF8Length(length) > bytes.length) {
      bytes = ArrayUtil.grow(bytes, at + UnicodeUtil.maxUTF8Length(length));
    }
    ends[size] = UnicodeUtil.UTF16toUTF8(CharBuffer.wrap(text), start, length, bytes, at);
    frequencies[size++] = count;
  }

  @Override
  public void reset() {
    next = 0;
    clearAttributes();
  }

  @Override
  public boolean incrementToken() {
    if (next == size) {
      return false;
    }
    current.bytes = bytes;
    current.offset = next == 0 ? 0 : ends[next - 1];
    current.length = ends[next] - current.offset;
    term.setBytesRef(Fields.fit(current));
    frequency.setTermFrequency(frequencies[next++]);
    return true;
  }
}
