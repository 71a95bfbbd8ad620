package count2query.indexing;

import count2query.scoring.BodyStatistics;
import count2query.scoring.IndexFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.IOUtils;

/** Joins finished indexes into a new one without indexing anything again. They stay as they are. */
public final class IndexJoiner {
  // To write a large segment again takes seconds, so a few of its documents are only marked deleted.
  private static final int ALWAYS_PURGED_DOCUMENTS = 20_000;
  private static final double KEPT_DELETED_PERCENT = 10;

  private IndexJoiner() {}

  /**
   * The ids in {@code dropped}, a line each, are taken out of the first part. The documents that are
   * left have so many {@code tokens}, and their number is returned. The caller holds the lock on
   * all these folders.
   */
  public static int join(String[] parts, String dropped, long tokens, String folder)
      throws IOException {
    List<Directory> sources = new ArrayList<>();
    try (Directory directory = new Linking(open(folder));
        IndexWriter writer = new IndexWriter(directory, config())) {
      for (String part : parts) {
        sources.add(open(part));
      }
      int first = Math.min(sources.size(), 1);
      writer.addIndexes(sources.subList(0, first).toArray(new Directory[0]));
      if (!dropped.isEmpty()) {
        writer.deleteDocuments(
            dropped.lines().map(id -> new Term(IndexFields.ID, id)).toArray(Term[]::new));
        TieredMergePolicy policy = (TieredMergePolicy) writer.getConfig().getMergePolicy();
        boolean isSmall = writer.getDocStats().maxDoc <= ALWAYS_PURGED_DOCUMENTS;
        policy.setForceMergeDeletesPctAllowed(isSmall ? 0 : KEPT_DELETED_PERCENT);
        writer.forceMergeDeletes();
      }
      writer.addIndexes(sources.subList(first, sources.size()).toArray(new Directory[0]));
      writer.setLiveCommitData(Map.of(BodyStatistics.LIVE_TOKENS, "" + tokens).entrySet());
      writer.commit();
      return writer.getDocStats().numDocs;
    } finally {
      IOUtils.close(sources);
    }
  }

  private static FSDirectory open(String folder) throws IOException {
    return FSDirectory.open(Path.of(folder), NoLockFactory.INSTANCE);
  }

  private static IndexWriterConfig config() {
    // Our search does not read these segments, so only a great many small ones are merged.
    TieredMergePolicy policy = new TieredMergePolicy();
    policy.setSegmentsPerTier(48).setFloorSegmentMB(64).setMaxMergedSegmentMB(512);
    policy.setNoCFSRatio(0);
    return new IndexWriterConfig(null)
        .setOpenMode(IndexWriterConfig.OpenMode.CREATE)
        .setMergePolicy(policy)
        .setMergeScheduler(new SerialMergeScheduler())
        .setCommitOnClose(false);
  }

  /** Lucene never changes a file, so a hard link serves for a copy where the disk allows one. */
  private static final class Linking extends FilterDirectory {
    Linking(FSDirectory directory) {
      super(directory);
    }

    @Override
    public void copyFrom(Directory from, String source, String target, IOContext context)
        throws IOException {
      try {
        Files.createLink(path(in, target), path(from, source));
      } catch (IOException | UnsupportedOperationException noLinks) {
        super.copyFrom(from, source, target, context);
      }
    }

    private static Path path(Directory directory, String name) {
      return ((FSDirectory) directory).getDirectory().resolve(name);
    }
  }
}
