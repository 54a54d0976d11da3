package dev.statmem.sampler.capture;

import dev.statmem.internal.Poisson;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** One sample, and the weak reference that follows its object or its resource's owner. */
public final class Capture extends WeakReference<Object> {
  private final Channel channel;
  private final long sizeBytes;
  private final long intervalBytes;
  private final long epoch;
  private final boolean hasReferent;

  // The queue hands this to the collector, which takes it, so that no class or thread stays pinned.
  private @Nullable Origin origin;

  // The collector's own record of the sample, which only it touches.
  private @Nullable Object attachment;

  // Set before the capture is pushed onto Releases, so the collector sees one or the other.
  volatile boolean released;
  @Nullable Capture nextReleased;

  Capture(
      @Nullable Object referent,
      Channel channel,
      long sizeBytes,
      long intervalBytes,
      long epoch,
      Origin origin) {
    super(referent);
    this.channel = channel;
    this.sizeBytes = sizeBytes;
    this.intervalBytes = intervalBytes;
    this.epoch = epoch;
    this.hasReferent = referent != null;
    this.origin = origin;
  }

  public Channel channel() {
    return channel;
  }

  public long sizeBytes() {
    return sizeBytes;
  }

  /** Returns the interval that it was picked at, all thinning included. */
  public long intervalBytes() {
    return intervalBytes;
  }

  public double chance() {
    return Poisson.chance(sizeBytes, intervalBytes);
  }

  public long epoch() {
    return epoch;
  }

  public boolean hasReferent() {
    return hasReferent;
  }

  /** Returns whether the object was collected or the resource released. */
  public boolean isDead() {
    return released || (hasReferent && refersTo(null));
  }

  @Nullable Origin takeOrigin() {
    Origin taken = origin;
    origin = null;
    return taken;
  }

  public @Nullable Object attachment() {
    return attachment;
  }

  public void attach(@Nullable Object attachment) {
    this.attachment = attachment;
  }
}
