package dev.statmem.sampler.intake;

import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Poisson;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.EntryContext;
import dev.statmem.sampler.intake.region.PathBoard;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCell;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.shim.KnownStacks;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Thins an engine's picks to the interval of the allocating thread, and records the rest. */
public final class HeapIntake implements AllocationSink {
  /** Below this interval, what capture allocates would show in the coverage, so it is measured. */
  private static final long MEASURED_BELOW_BYTES = 256 << 10;

  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  private final Channel channel = new Channel(0, null);
  private final AtomicTally recorded = new AtomicTally();
  private final AtomicLong ownBytes = new AtomicLong();
  // Not ThreadLocalRandom, which on JDK 17 calls the thread's overridable getId().
  private final AtomicLong random = new AtomicLong(ThreadLocalRandom.current().nextLong());
  private final ThreadCells cells;
  private final Regions regions;
  private final IntervalControl control;
  private final Recorder recorder;
  private final Recognizer recognizer;

  // Any thread writes it. It stands in on virtual threads, which have no allocation counter.
  private volatile long lastCaptureBytes;

  public HeapIntake(
      ThreadCells cells, Regions regions, IntervalControl control, Recorder recorder) {
    this.cells = cells;
    this.regions = regions;
    this.control = control;
    this.recorder = recorder;
    this.recognizer = recorder.recognizer;
  }

  @Override
  public void offer(
      @Nullable Object object, Class<?> type, long sizeBytes, long pickedAtBytes, long walked) {
    long stack =
        walked == NOT_WALKED ? recognizer.take(object, type, sizeBytes, pickedAtBytes) : walked;
    if (stack == KnownStacks.TAKEN) {
      return;
    }
    ThreadCell cell = cells.find(Thread.currentThread());
    if ((cell != null && cell.isMuted()) || Unsampled.class.isAssignableFrom(type)) {
      ownBytes.addAndGet((long) (sizeBytes / Poisson.chance(sizeBytes, pickedAtBytes)));
      return;
    }
    EntryContext entry = regions.contextOf(cell);
    RegionPath path = entry.path();
    if (stack != 0) {
      PathBoard.repost(cell);
    }
    long regionBytes = path.intervalBytes();
    boolean budgeted = regionBytes == IntervalControl.NONE;
    long intervalBytes = Math.max(pickedAtBytes, budgeted ? control.intervalBytes() : regionBytes);
    double chance = Poisson.chance(sizeBytes, intervalBytes);
    if (!path.isSampled()
        || (intervalBytes > pickedAtBytes
            && uniform() * Poisson.chance(sizeBytes, pickedAtBytes) >= chance)) {
      return;
    }
    long before =
        intervalBytes < MEASURED_BELOW_BYTES ? AllocationCounters.currentThreadBytes() : 0;
    try {
      Capture capture = new Capture(channel, sizeBytes, intervalBytes);
      entry.noteSample();
      capture.setEntry(entry);
      recorder.record(capture, stack, path, object, type);
    } catch (RuntimeException | LinkageError | VirtualMachineError failure) {
      recorder.noteFailure(failure);
      throw failure;
    }
    recorded.add(sizeBytes, chance, intervalBytes);
    if (before > 0) {
      lastCaptureBytes = AllocationCounters.currentThreadBytes() - before;
    }
    if (before != 0) {
      ownBytes.addAndGet(lastCaptureBytes);
    }
    if (budgeted) {
      control.charge(sizeBytes / chance);
    }
    recorder.pace(path, sizeBytes);
  }

  @Override
  public long nextIntervalBytes() {
    return control.drawIntervalBytes(regions.finestOpenIntervalBytes());
  }

  private double uniform() {
    long bits =
        StackHasher.mix(0, StackHasher.mix(0, StackHasher.mix(0, random.addAndGet(GOLDEN_GAMMA))));
    return (bits >>> 11) * 0x1p-53;
  }

  public Channel channel() {
    return channel;
  }

  /** Returns all heap samples so far, whether or not the aggregator has seen them. */
  public Tally recorded() {
    return recorded.read().plus(recognizer.taken());
  }

  /** Returns an estimate of what we allocated on the program's threads. */
  public long ownBytes() {
    return ownBytes.get();
  }
}
