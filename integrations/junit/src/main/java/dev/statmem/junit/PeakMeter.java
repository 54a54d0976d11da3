package dev.statmem.junit;

import dev.statmem.Profile;
import dev.statmem.internal.spi.Pacer;
import dev.statmem.internal.spi.SamplerServices;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the most that a test holds. Whenever the test has allocated enough that it could be over
 * its budget, its threads wait inside their {@code new} for a full collection. So no high is too
 * brief.
 */
final class PeakMeter implements Pacer {
  /** A test that sits at its budget would otherwise get a collection for each object. */
  private static final int STEPS_PER_BUDGET = 64;

  private static final long LEAST_STEP_BYTES = 1 << 10;

  /** Once it is over, this only makes the figure in the message nearer to the true peak. */
  private static final int STEPS_WHEN_OVER = 8;

  /** The collection may need a lock that the waiting thread holds. */
  private static final long PATIENCE_NANOS = 20_000_000_000L;

  private final SamplerServices sampler;
  private final String region;
  private final long budgetBytes;
  private final Supplier<Profile> look;
  private final AtomicLong roomBytes;
  private final Thread thread;
  private volatile boolean stopped;
  private volatile @Nullable Profile highest;
  private volatile @Nullable String doubt;

  /**
   * @param look collects, and returns what the test holds
   */
  PeakMeter(SamplerServices sampler, String region, long budgetBytes, Supplier<Profile> look) {
    this.sampler = sampler;
    this.region = region;
    this.budgetBytes = budgetBytes;
    this.look = look;
    roomBytes = new AtomicLong(budgetBytes);
    thread = sampler.newUnsampledThread("statmem-peak", this::serve);
  }

  void start() {
    // Loads what the two need.
    Profile unused = look.get();
    sampled(List.of(region), 0);
    LockSupport.unpark(thread);
    thread.start();
    if (!sampler.setPacing(this, true)) {
      doubt = "the sampler doesn't answer";
    }
  }

  void stop() {
    sampler.setPacing(this, false);
    stopped = true;
    LockSupport.unpark(thread);
  }

  /** Returns the highest look, or null if the test has never had that much. */
  @Nullable Profile highest() {
    return highest;
  }

  @Nullable String doubt() {
    return doubt;
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // Parking would use up a permit of the test's.
  public void sampled(List<String> regions, long sizeBytes) {
    if (regions.contains(region) && roomBytes.addAndGet(-sizeBytes) < 0) {
      LockSupport.unpark(thread);
      long startNanos = System.nanoTime();
      while (roomBytes.get() < 0 && !stopped) {
        if (System.nanoTime() - startNanos > PATIENCE_NANOS) {
          giveUp("a collection took too long");
        }
        Thread.yield();
      }
    }
  }

  private void giveUp(String reason) {
    doubt = reason;
    stopped = true;
  }

  private void serve() {
    try {
      while (!stopped) {
        long room = roomBytes.get();
        if (room < 0) {
          // What other threads allocate meanwhile may have missed this collection.
          roomBytes.addAndGet(measureRoom() - room);
        } else {
          LockSupport.park();
        }
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      giveUp("a snapshot failed (" + e + ")");
    }
  }

  private long measureRoom() {
    Profile now = look.get();
    if (!now.health().liveBackedByCollection()) {
      giveUp("no full collection could be run " + now.health().notes());
    }
    double bytes = now.heap().liveBytes().high();
    Profile known = highest;
    if (known == null || bytes > known.heap().liveBytes().high()) {
      highest = now;
    }
    double mostBytes = known == null ? bytes : Math.max(bytes, known.heap().liveBytes().high());
    return (long)
        Math.max(
            LEAST_STEP_BYTES,
            mostBytes > budgetBytes
                ? mostBytes - bytes + mostBytes / STEPS_WHEN_OVER
                : Math.max(budgetBytes - bytes, (double) budgetBytes / STEPS_PER_BUDGET));
  }
}
