package dev.statmem.tests.bytecode;

import dev.statmem.sampler.bytecode.BytecodeEngine;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import java.util.ArrayList;
import java.util.List;

/** The one bytecode engine of a child JVM, with a sink that each scenario chooses. */
final class Recorder {
  /** Work whose allocations are watched. */
  interface Work {
    void run() throws Throwable;
  }

  /** What the sink was offered, and the innermost frame outside the engine. */
  record Offer(Class<?> type, long sizeBytes, long intervalBytes, StackTraceElement site) {}

  private static volatile AllocationSink sink = (object, type, size, interval) -> {};

  static final AllocationEngine ENGINE =
      BytecodeEngine.start(
          (object, type, size, interval) -> sink.offer(object, type, size, interval), 1 << 19);

  private Recorder() {}

  /** Runs the work with the engine offering to the sink. */
  static void run(long intervalBytes, AllocationSink to, Work work) {
    sink = to;
    ENGINE.setIntervalBytes(intervalBytes);
    ENGINE.primeCurrentThread();
    ENGINE.setEnabled(true);
    try {
      work.run();
    } catch (Throwable e) {
      throw new AssertionError(e);
    } finally {
      ENGINE.setEnabled(false);
      ENGINE.setIntervalBytes(1 << 19);
    }
  }

  /** Returns every allocation of this thread in the work. */
  static List<Offer> offers(Work work) {
    List<Offer> offers = new ArrayList<>();
    Thread caller = Thread.currentThread();
    run(
        0,
        (object, type, size, interval) -> {
          if (Thread.currentThread().equals(caller)) {
            offers.add(new Offer(type, size, interval, site()));
          }
        },
        work);
    return offers;
  }

  static long count(Class<?> type, Work work) {
    return offers(work).stream().filter(offer -> offer.type() == type).count();
  }

  private static StackTraceElement site() {
    StackTraceElement[] stack = new Throwable().getStackTrace();
    int frame = stack.length - 1;
    while (!stack[frame - 1].getClassName().startsWith("java.lang.Statmem")) {
      frame--;
    }
    return stack[frame];
  }
}
