package dev.statmem.sampler.intake.resource;

import dev.statmem.Resource;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.spi.Checks;
import dev.statmem.ledger.Poisson;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCell;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Decides which virtual sizes become samples. */
public final class Resources {
  /** The JDK's refusal of direct memory. */
  public record Refusal(Throwable error, long sizeBytes) {}

  private static final String OVERFLOW_KIND = "(other kinds)";
  private static final int MAX_KINDS = 256;
  private static final int MAX_TUNED_KINDS = 256;
  private static final int HASH_SLOTS = 1024;

  /** Each kind, as the stateless handle that its unpicked acquisitions share. */
  private final ConcurrentHashMap<String, Lease> kinds = new ConcurrentHashMap<>();

  /**
   * The first kind for each hash, since the map's look-up would be half the cost of a call. Written
   * under the lock. A racy read finds nothing, or a handle whose final fields are set.
   */
  private final @Nullable Lease[] byHash = new Lease[HASH_SLOTS];

  private final AtomicReference<@Nullable Refusal> refusal = new AtomicReference<>();
  private final ThreadCells cells;
  private final Regions regions;
  private final IntervalControl control;
  private final Recorder recorder;
  private final Releases releases;
  private final Counters counters;

  public Resources(
      ThreadCells cells,
      Regions regions,
      IntervalControl control,
      Recorder recorder,
      Releases releases,
      Counters counters) {
    this.cells = cells;
    this.regions = regions;
    this.control = control;
    this.recorder = recorder;
    this.releases = releases;
    this.counters = counters;
  }

  /** Takes a virtual size. One that has no owner and is not picked allocates nothing. */
  public Resource take(@Nullable Object owner, String kind, long sizeBytes) {
    return take(owner, shared(kind), sizeBytes);
  }

  public Channel channel(String kind) {
    return shared(kind).channel;
  }

  private Lease shared(String kind) {
    Lease shared = byHash[kind.hashCode() & (HASH_SLOTS - 1)];
    return shared != null && kind.equals(shared.channel.resourceKind()) ? shared : lookUp(kind);
  }

  private Lease lookUp(String kind) {
    Lease shared = kinds.get(kind);
    return shared != null ? shared : unknownKind(kind);
  }

  Resource take(@Nullable Object owner, Lease shared, long sizeBytes) {
    long intervalBytes = pick(shared.channel, sizeBytes);
    Capture capture = null;
    if (intervalBytes != IntervalControl.NONE) {
      ThreadCell cell = cells.cellToMute();
      cell.muteDepth++;
      try {
        Class<?> type = owner == null ? null : owner.getClass();
        capture = new Capture(shared.channel, sizeBytes, intervalBytes);
        if (!recorder.record(capture, recorder.stackHere(type), regions.current(), owner, type)) {
          capture = null;
        }
      } finally {
        cell.muteDepth--;
        cells.release(cell);
      }
    }
    return capture == null && owner == null ? shared : new Lease(shared, owner, capture);
  }

  /** Returns the interval at which a size was picked, or {@link IntervalControl#NONE}. */
  long pick(Channel channel, long sizeBytes) {
    long intervalBytes = intervalBytes(channel);
    long fraction = ThreadLocalRandom.current().nextLong() >>> 1;
    // The chance is never above size / interval, so most calls end here, with one multiplication.
    return Math.multiplyHigh(fraction, intervalBytes) <= sizeBytes >> 1
            && isPicked(sizeBytes, intervalBytes, (fraction >>> 10) * 0x1p-53)
        ? intervalBytes
        : IntervalControl.NONE;
  }

  private boolean isPicked(long sizeBytes, long intervalBytes, double uniform) {
    return uniform < Poisson.chance(sizeBytes, intervalBytes)
        && control.isSampling()
        && !(Thread.currentThread() instanceof OwnThread)
        && regions.current().isSampled();
  }

  /** Returns the interval of a kind on this thread. */
  public long intervalBytes(Channel channel) {
    long bytes = ownIntervalBytes(channel);
    return bytes == IntervalControl.NONE
        ? channel.defaultIntervalBytes(control.intervalBytes())
        : bytes;
  }

  private long ownIntervalBytes(Channel channel) {
    long bytes = channel.intervalBytes();
    return bytes == IntervalControl.NONE ? regions.currentIntervalBytes() : bytes;
  }

  /** Charges a pick to the budget of samples, unless it had an interval of its own. */
  void charge(Capture capture) {
    if (control.hasBudget()
        && capture.sizeBytes() > 0
        && ownIntervalBytes(capture.channel()) == IntervalControl.NONE) {
      control.charge(capture.sizeBytes() / capture.chance());
    }
  }

  void refused(Throwable error, long sizeBytes) {
    refusal.compareAndSet(null, new Refusal(error, sizeBytes));
  }

  /** Returns the first since the last call, or null. */
  public @Nullable Refusal takeRefusal() {
    return refusal.getAndSet(null);
  }

  void release(Capture capture) {
    releases.add(capture);
  }

  private Lease unknownKind(String fullName) {
    ThreadCell cell = cells.cellToMute();
    cell.muteDepth++;
    try {
      String name = Checks.shorten(fullName);
      Lease shared = kinds.get(name);
      if (shared == null && kinds.size() >= MAX_KINDS) {
        counters.increment(Counter.KIND_OVERFLOWS);
        name = OVERFLOW_KIND;
        shared = kinds.get(name);
      }
      return shared != null ? shared : addKind(name);
    } finally {
      cell.muteDepth--;
      cells.release(cell);
    }
  }

  private synchronized Lease addKind(String name) {
    Lease shared = kinds.get(name);
    if (shared == null) {
      shared = new Lease(this, new Channel(kinds.size() + 1, name));
      kinds.put(name, shared);
      int slot = name.hashCode() & (HASH_SLOTS - 1);
      if (byHash[slot] == null) {
        byHash[slot] = shared;
      }
    }
    return shared;
  }

  /** Gives a kind its own interval; {@link IntervalControl#NONE} takes it away. */
  public void setInterval(String kind, long meanBytes) {
    if (!kinds.containsKey(kind)) {
      if (meanBytes == IntervalControl.NONE) {
        return;
      }
      if (kinds.size() >= MAX_KINDS + MAX_TUNED_KINDS) {
        throw new IllegalStateException(
            "Kind '"
                + kind
                + "' can't get an interval: this sampler has seen "
                + kinds.size()
                + " kinds. Use fewer, constant names.");
      }
    }
    addKind(kind).channel.setIntervalBytes(meanBytes);
  }

  public Map<String, Long> intervals() {
    Map<String, Long> intervals = new HashMap<>();
    kinds.forEach((kind, shared) -> intervals.put(kind, shared.channel.intervalBytes()));
    intervals.values().removeIf(bytes -> bytes == IntervalControl.NONE);
    return intervals;
  }

  /** Returns a new list of the kinds so far. */
  public List<Channel> channels() {
    List<Channel> channels = new ArrayList<>();
    for (Lease shared : kinds.values()) {
      channels.add(shared.channel);
    }
    return channels;
  }

  Counters counters() {
    return counters;
  }
}
