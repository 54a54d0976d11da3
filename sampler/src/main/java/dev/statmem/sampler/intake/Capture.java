package dev.statmem.sampler.intake;

import dev.statmem.ledger.Poisson;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.intake.region.EntryContext;
import dev.statmem.sampler.shim.KnownStacks;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.shim.WeakHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * One sample, from its pick to its death, and the weak reference that follows its object or its
 * resource's owner. The allocating thread fills it in, and once queued it belongs to the
 * aggregator. Whoever has it last must {@link #unfollow} it.
 */
public final class Capture {
  private static final int TYPICAL_OBJECT_BYTES = 64;
  private static final int ARRAY_HEADER_BYTES = 16;

  private final Channel channel;
  private final long sizeBytes;
  private final long intervalBytes;
  private long epoch;
  private long referentBytes;
  private long stackKey;

  // At most one of these is set: the handle wherever the shim is loaded.
  private long handle;
  private @Nullable WeakReference<Object> reference;

  /** What the memory lives as long as, where that is not the followed object. */
  private @Nullable WeakReference<Object> keeper;

  private volatile boolean unfollowed;

  // The aggregator takes these, so that no class, thread or evicted site stays pinned.
  private @Nullable SiteRow site;
  private @Nullable Origin origin;
  private @Nullable EntryContext entry;
  private boolean delivered;

  // The aggregator's own record of the sample.
  private @Nullable Object attachment;

  // Set before the capture is pushed onto Releases, so the aggregator sees one or the other.
  volatile boolean released;
  @Nullable Capture nextReleased;

  public Capture(Channel channel, long sizeBytes, long intervalBytes) {
    this.channel = channel;
    this.sizeBytes = sizeBytes;
    this.intervalBytes = intervalBytes;
  }

  /** Makes the capture of a sample that the shim has taken, from its words. */
  public static Capture recognised(Channel heap, long[] words, int at) {
    Capture capture =
        new Capture(heap, words[at + KnownStacks.SIZE], words[at + KnownStacks.INTERVAL]);
    capture.stackKey = words[at + KnownStacks.KEY];
    capture.handle = words[at + KnownStacks.HANDLE];
    capture.epoch = words[at + KnownStacks.EPOCH];
    capture.referentBytes = capture.sizeBytes;
    return capture;
  }

  /** Makes the sample live as long as this object does, and not as long as the followed one. */
  public void keepAliveBy(Object keeper) {
    this.keeper = new WeakReference<>(keeper);
  }

  /**
   * @param site null unless the JVM has walked the stack, and that was known already
   * @param origin null if there is nothing to learn and nobody listens
   */
  void locate(long stackKey, @Nullable SiteRow site, @Nullable Origin origin) {
    this.stackKey = stackKey;
    this.site = site;
    this.origin = origin;
  }

  /** Takes the weak reference last, so that an overflow of the stack in here leaks none. */
  void follow(@Nullable Object referent, long epoch) {
    this.epoch = epoch;
    referentBytes = channel.resourceKind() == null ? sizeBytes : ownerBytes(referent);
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

  /** Returns the key of its machine frames, or 0. */
  public long stackKey() {
    return stackKey;
  }

  public long epoch() {
    return epoch;
  }

  /** Returns the heap that the followed object itself takes; for a resource's owner, roughly. */
  public long referentBytes() {
    return referentBytes;
  }

  /** Only an array can be large enough to matter. This runs none of the program's code. */
  private static long ownerBytes(@Nullable Object owner) {
    Class<?> element = owner == null ? null : owner.getClass().getComponentType();
    if (owner == null || element == null) {
      return owner == null ? 0 : TYPICAL_OBJECT_BYTES;
    }
    int elementBytes = Long.BYTES;
    if (element == byte.class || element == boolean.class) {
      elementBytes = Byte.BYTES;
    } else if (element == char.class || element == short.class) {
      elementBytes = Short.BYTES;
    } else if (element == int.class || element == float.class) {
      elementBytes = Integer.BYTES;
    }
    return ARRAY_HEADER_BYTES + (long) Array.getLength(owner) * elementBytes;
  }

  public @Nullable SiteRow takeSite() {
    SiteRow taken = site;
    site = null;
    return taken;
  }

  public void setEntry(@Nullable EntryContext entry) {
    this.entry = entry;
  }

  /** Returns the entry into a region that a heap sample was taken in. */
  public @Nullable EntryContext takeEntry() {
    EntryContext taken = entry;
    entry = null;
    return taken;
  }

  public boolean hasReferent() {
    return handle != 0 || reference != null;
  }

  /** Returns whether only a collection can tell that it is still in use. */
  public boolean mayBeGarbage() {
    return keeper == null && hasReferent();
  }

  /** Of one that is dead, returns whether a pool lost it and only a collection freed its chunk. */
  public boolean wasForgotten() {
    return keeper != null && !released;
  }

  /** Returns whether a release would change nothing any more. Any thread may ask. */
  public boolean isOver() {
    return released || unfollowed;
  }

  public @Nullable Object referent() {
    return handle != 0 ? WeakHandles.resolve(handle) : reference == null ? null : reference.get();
  }

  /** As {@link WeakHandles#place}, or 0 without the shim. */
  public long place() {
    return handle == 0 ? 0 : WeakHandles.place(handle);
  }

  /** Returns whether the object was collected or the resource released. */
  public boolean isDead() {
    if (keeper != null) {
      return released || keeper.refersTo(null);
    }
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
    unfollowed = true;
  }

  /** Returns true the first time only. */
  boolean markDelivered() {
    boolean first = !delivered;
    delivered = true;
    return first;
  }

  /** Returns the heap that its unnamed stack holds, until the origin is taken. */
  int stackBytes() {
    RawStack stack = origin == null ? null : origin.stack();
    return stack == null ? 0 : stack.heapBytes();
  }

  public @Nullable Origin takeOrigin() {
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
