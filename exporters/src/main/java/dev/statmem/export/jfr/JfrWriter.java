package dev.statmem.export.jfr;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.common.CarriedRounding;
import dev.statmem.internal.model.Run;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Writes the heap's sites as one chunk: an event for each one's allocated bytes, and one for its
 * live.
 */
public final class JfrWriter {
  private static final int HEADER_BYTES = 68;
  private static final short MAJOR_VERSION = 2;
  private static final long TICKS_PER_SECOND = 1_000_000_000;
  private static final int COMPRESSED_NUMBERS = 1;

  private JfrWriter() {}

  /** Writes the profile. The stream stays open. */
  public static void write(Profile profile, OutputStream out) throws IOException {
    Run run = profile.run();
    long durationNanos = Math.max(1, run.timeNanos() - run.fromNanos());
    Pools pools = new Pools();
    Bytes events = new Bytes();
    CarriedRounding allocated = new CarriedRounding();
    CarriedRounding live = new CarriedRounding();
    for (Site site : profile.sitesOf(null)) {
      // What fell in a difference has no place here.
      long allocatedBytes = allocated.next(Math.max(0, site.usage().allocated().bytes()));
      long liveBytes = live.next(Math.max(0, site.usage().live().bytes()));
      int thread = pools.thread(site.key().regions());
      int stack = pools.stack(site.key());
      int type = pools.type(site.key().type());
      if (allocatedBytes > 0) {
        // Viewers divide by the time that the events span, so they lie at both ends.
        events.event(
            JfrType.ALLOCATION.id,
            events.size() == 0 ? 0 : durationNanos,
            thread,
            stack,
            type,
            allocatedBytes);
      }
      if (liveBytes > 0) {
        events.event(JfrType.LIVE.id, durationNanos, thread, stack, type, liveBytes, 0);
      }
    }
    List<Bytes> metadata = Metadata.event();
    List<Bytes> constants = pools.event();
    long metadataAt = HEADER_BYTES + events.size();
    long constantsAt = metadataAt + Bytes.eventSize(metadata);
    out.write(
        ByteBuffer.allocate(HEADER_BYTES)
            .put("FLR\0".getBytes(StandardCharsets.US_ASCII))
            .putShort(MAJOR_VERSION)
            .putShort((short) 0)
            .putLong(constantsAt + Bytes.eventSize(constants))
            .putLong(constantsAt)
            .putLong(metadataAt)
            .putLong(run.startEpochMillis() * 1_000_000 + run.fromNanos())
            .putLong(durationNanos)
            .putLong(/* the first tick */ 0)
            .putLong(TICKS_PER_SECOND)
            .putInt(COMPRESSED_NUMBERS)
            .array());
    events.drainTo(out);
    Bytes.writeEvent(metadata, out);
    Bytes.writeEvent(constants, out);
  }
}
