package dev.statmem.export.pprof;

import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.ledger.naming.OffHeap;
import java.util.Locale;

/** The columns of a pprof profile: those of Go's heap profile, in its order, and then ours. */
public enum SampleType {
  ALLOC_OBJECTS,
  ALLOC_SPACE,
  INUSE_OBJECTS,
  INUSE_SPACE,
  VIRTUAL_ALLOC_SPACE,
  VIRTUAL_INUSE_SPACE,
  // Netty's buffers lie inside other virtual sizes, and a viewer sums a whole column.
  BYTEBUF_ALLOC_SPACE,
  BYTEBUF_INUSE_SPACE;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  String unit() {
    return this == ALLOC_OBJECTS || this == INUSE_OBJECTS ? "count" : "bytes";
  }

  /** Returns whether every profile has this column. */
  boolean isGos() {
    return compareTo(INUSE_SPACE) <= 0;
  }

  boolean counts(Site site) {
    String kind = site.key().resourceKind();
    if (isGos() || kind == null) {
      return isGos() && kind == null;
    }
    return kind.equals(OffHeap.BYTEBUF)
        == (this == BYTEBUF_ALLOC_SPACE || this == BYTEBUF_INUSE_SPACE);
  }

  double valueOf(Site site) {
    if (!counts(site)) {
      return 0;
    }
    Usage usage = site.usage();
    return switch (this) {
      case ALLOC_OBJECTS -> usage.allocated().objects();
      case INUSE_OBJECTS -> usage.live().objects();
      case ALLOC_SPACE, VIRTUAL_ALLOC_SPACE, BYTEBUF_ALLOC_SPACE -> usage.allocated().bytes();
      case INUSE_SPACE, VIRTUAL_INUSE_SPACE, BYTEBUF_INUSE_SPACE -> usage.live().bytes();
    };
  }
}
