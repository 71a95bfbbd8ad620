package count2query.indexing;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.apache.lucene.util.BytesRef;

/**
 * UTF-8 strings from Python: an int with the place of each and one with their end, then the bytes.
 */
final class Strings {
  private final byte[] bytes;
  private final IntBuffer starts;

  Strings(byte[] bytes) {
    this.bytes = bytes;
    starts = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  int size() {
    return starts.get(0) / Integer.BYTES - 1;
  }

  BytesRef get(int number) {
    return new BytesRef(bytes, starts.get(number), starts.get(number + 1) - starts.get(number));
  }
}
