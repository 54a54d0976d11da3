package dev.statmem.jmh.soak;

import dev.statmem.Sample;
import dev.statmem.SampleListener;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Checks that each sample ends exactly once, and throws now and then as a bad listener would. */
final class CountingListener implements SampleListener<AtomicInteger> {
  private static final int SAMPLES_PER_THROW = 1_000;

  private final AtomicLong samples = new AtomicLong();
  private final AtomicLong open = new AtomicLong();
  private final AtomicLong endedAgain = new AtomicLong();

  /** The state counts the sample's endings. */
  @Override
  public AtomicInteger onAllocation(Sample sample) {
    if (samples.incrementAndGet() % SAMPLES_PER_THROW == 0) {
      throw new IllegalStateException("A listener's own bug, thrown on purpose.");
    }
    AtomicInteger endings = new AtomicInteger();
    open.incrementAndGet();
    return endings;
  }

  @Override
  public void onDeath(AtomicInteger endings) {
    end(endings);
  }

  @Override
  public void onAbandoned(AtomicInteger endings) {
    end(endings);
  }

  private void end(AtomicInteger endings) {
    if (endings.incrementAndGet() == 1) {
      open.decrementAndGet();
    } else {
      endedAgain.incrementAndGet();
    }
  }

  /** Called after the subscription is closed, whose last calls may still be on their way. */
  void awaitBalance() throws InterruptedException {
    for (int seconds = 0; seconds < 60 && open.get() > 0; seconds++) {
      Thread.sleep(1_000);
    }
    if (open.get() > 0 || endedAgain.get() > 0) {
      throw new AssertionError(open + " samples never ended, and " + endedAgain + " ended twice.");
    }
  }
}
