package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;

/** The name, version and limits of the format, whose keys the package's comment lists. */
public final class JsonFormat {
  static final String NAME = "statmem-profile";

  /** Rises only when an older reader would misread a file. A new key needs no new version. */
  static final int VERSION = 1;

  static final int MAX_BYTES = 1 << 30;
  static final int MAX_NESTING = 64;

  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          // The default pool would leave its buffers in the thread-locals of the host's threads.
          .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxDocumentLength(MAX_BYTES)
                  .maxStringLength(MAX_BYTES)
                  .maxNestingDepth(MAX_NESTING)
                  .build())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          // A write that fails must not end in brackets that make it look whole.
          .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
          .build();

  private JsonFormat() {}
}
