package dev.statmem.agent.launch;

import dev.statmem.sampler.spi.AgentSupport;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Repeats some work on a thread of its own, each time a period after the last time ended. */
final class Ticker {
  private Ticker() {}

  /** Goes on until the work returns false. */
  static void start(String name, Duration period, BooleanSupplier work) {
    AgentSupport.newUnsampledThread(name, () -> repeat(period, work)).start();
  }

  private static void repeat(Duration period, BooleanSupplier work) {
    while (true) {
      try {
        TimeUnit.NANOSECONDS.sleep(TimeUnit.NANOSECONDS.convert(period));
        if (!work.getAsBoolean()) {
          return;
        }
      } catch (InterruptedException | OutOfMemoryError e) {
        // Programs interrupt threads that aren't theirs, and with a full heap even a note can
        // fail. Neither is a reason to give up on the next period.
      }
    }
  }
}
