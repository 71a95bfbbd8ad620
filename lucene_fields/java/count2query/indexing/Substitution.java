package count2query.indexing;

import count2query.scoring.IndexFields;
import java.io.IOException;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.FieldsConsumer;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInvertState;
import org.apache.lucene.index.Fields;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.Terms;
import org.apache.lucene.search.similarities.BM25Similarity;

/**
 * Slips a segment's finished postings and norms to a writer.
 *
 * <p>Finished terms skip Lucene's token streams, which cost more than all the rest. The writer gets
 * a placeholder for each field, and when it flushes, its codec is handed the real postings in their
 * place. The files are the default codec's, under its name, so any Lucene reads them.
 */
final class Substitution {
  private final InvertedField body;
  private final InvertedField exp;
  private final byte[] norms;
  private int docs;

  /** A scorer sees only its own field's norm, so both fields get the body's {@code norms}. */
  Substitution(InvertedField body, InvertedField exp, byte[] norms) {
    this.body = body;
    this.exp = exp;
    this.norms = norms;
  }

  /** Call this before each document is added. */
  void nextDocument() {
    docs++;
  }

  /** Makes a writer take its norms and postings from here. It must flush only when told to. */
  IndexWriterConfig attach(IndexWriterConfig config) {
    Codec stock = config.getCodec();
    config.setSimilarity(
        new BM25Similarity() {
          @Override
          public long computeNorm(FieldInvertState state) {
            return norms[docs - 1];
          }
        });
    return config.setCodec(
        new FilterCodec(stock.getName(), stock) {
          @Override
          public PostingsFormat postingsFormat() {
            return new Substituting(stock.postingsFormat());
          }
        });
  }

  private final class Substituting extends PostingsFormat {
    private final PostingsFormat stock;

    Substituting(PostingsFormat stock) {
      super(stock.getName());
      this.stock = stock;
    }

    @Override
    public FieldsProducer fieldsProducer(SegmentReadState state) throws IOException {
      return stock.fieldsProducer(state);
    }

    @Override
    public FieldsConsumer fieldsConsumer(SegmentWriteState state) throws IOException {
      FieldsConsumer out = stock.fieldsConsumer(state);
      return new FieldsConsumer() {
        @Override
        public void write(Fields given, NormsProducer onDisk) throws IOException {
          out.write(withRealTerms(given), new NormsInMemory());
        }

        @Override
        public void close() throws IOException {
          out.close();
        }
      };
    }
  }

  private Fields withRealTerms(Fields given) {
    return new FilterLeafReader.FilterFields(given) {
      @Override
      public Terms terms(String field) throws IOException {
        return switch (field) {
          case IndexFields.BODY -> body;
          case IndexFields.EXP -> exp;
          default -> in.terms(field);
        };
      }
    };
  }

  /** The codec looks up a norm for every posting, which is much faster here than in its file. */
  private final class NormsInMemory extends NormsProducer {
    @Override
    public NumericDocValues getNorms(FieldInfo field) {
      return new NumericDocValues() {
        private int doc = -1;

        @Override
        public long longValue() {
          return norms[doc];
        }

        @Override
        public boolean advanceExact(int target) {
          doc = target;
          return true;
        }

        @Override
        public int docID() {
          return doc;
        }

        @Override
        public int nextDoc() {
          return advance(doc + 1);
        }

        @Override
        public int advance(int target) {
          return doc = target < docs ? target : NO_MORE_DOCS;
        }

        @Override
        public long cost() {
          return docs;
        }
      };
    }

    @Override
    public void checkIntegrity() {}

    @Override
    public void close() {}
  }
}
