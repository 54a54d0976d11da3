package dev.statmem.sampler.intake;

import dev.statmem.internal.model.Poisson;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.shim.WeakHandles;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * One sample, and the weak reference that follows its object or its resource's owner. Once queued
 * it belongs to the aggregator. Whoever has it last must {@link #unfollow} it.
 */
public final class Capture {
  private final Channel channel;
  private final long sizeBytes;
  private final long intervalBytes;
  private final long epoch;
  private final int siteId;

  // At most one of these is set: the handle wherever the shim is loaded.
  private long handle;
  private @Nullable WeakReference<Object> reference;

  // The aggregator takes it, so that no class or thread stays pinned.
  private @Nullable Origin origin;
  private boolean delivered;

  // The aggregator's own record of the sample.
  private @Nullable Object attachment;

  // Set before the capture is pushed onto Releases, so the aggregator sees one or the other.
  volatile boolean released;
  @Nullable Capture nextReleased;

  /**
   * @param siteId the site if it was known already, or else {@link SiteCache#UNKNOWN}
   * @param origin null if the site was known and nobody listens
   */
  Capture(
      @Nullable Object referent,
      Channel channel,
      long sizeBytes,
      long intervalBytes,
      long epoch,
      int siteId,
      @Nullable Origin origin) {
    this.channel = channel;
    this.sizeBytes = sizeBytes;
    this.intervalBytes = intervalBytes;
    this.epoch = epoch;
    this.siteId = siteId;
    this.origin = origin;
    if (referent != null && Shim.isLoaded()) {
      handle = WeakHandles.create(referent);
    } else if (referent != null) {
      reference = new WeakReference<>(referent);
    }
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

  public int siteId() {
    return siteId;
  }

  public boolean hasReferent() {
    return handle != 0 || reference != null;
  }

  public @Nullable Object referent() {
    return handle != 0 ? WeakHandles.resolve(handle) : reference == null ? null : reference.get();
  }

  /** Returns whether the object was collected or the resource released. */
  public boolean isDead() {
    return released
        || (handle != 0
            ? WeakHandles.isCleared(handle)
            : reference != null && reference.refersTo(null));
  }

  /** Gives up the weak reference. A second call does nothing. */
  public void unfollow() {
    if (handle != 0) {
      WeakHandles.delete(handle);
      handle = 0;
    }
    reference = null;
  }

  /** Returns true the first time only. */
  boolean markDelivered() {
    boolean first = !delivered;
    delivered = true;
    return first;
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
