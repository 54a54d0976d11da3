package dev.statmem.sampler.aggregate;

import dev.statmem.ledger.Entry;
import dev.statmem.sampler.host.listen.Ticket;
import dev.statmem.sampler.intake.Capture;
import org.jspecify.annotations.Nullable;

/** A sample in the live table. It belongs to the aggregator. */
final class Followed {
  final Capture capture;
  final Entry entry;
  @Nullable Ticket<?> tickets;
  int index;

  /** The heap that the weak reference may be holding; 0 once a collection has shown it live. */
  long pinnedBytes;

  // What Aging knows of a survivor.
  long place;
  boolean old;
  boolean promoted;
  boolean movedByFull;

  Followed(Capture capture, Entry entry) {
    this.capture = capture;
    this.entry = entry;
  }

  /** Returns the bytes that it stands for. An empty resource counts as one, to keep a chance. */
  double estimatedBytes() {
    return Math.max(1, entry.sizeBytes()) / entry.chance();
  }
}
