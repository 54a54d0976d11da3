package dev.statmem.tests.bytecode;

import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.bytecode.BytecodeEngine;
import java.util.ArrayList;
import java.util.List;

/** The one bytecode engine of a child JVM, with a sink that each scenario chooses. */
final class TestEngine {
  /** Work whose allocations are watched. */
  interface Work {
    void run() throws Throwable;
  }

  /** What the sink was offered, and the innermost frame outside the engine. */
  record Offer(Class<?> type, long sizeBytes, long intervalBytes, StackTraceElement site) {}

  /** The half of a sink that scenarios choose. */
  interface Offers {
    void offer(Object object, Class<?> type, long sizeBytes, long intervalBytes);
  }

  private static volatile Offers sink = (object, type, size, interval) -> {};

  /** The interval of every gap from now on. */
  static volatile long intervalBytes = 1 << 19;

  static final AllocationEngine ENGINE =
      BytecodeEngine.start(
          new AllocationSink() {
            @Override
            public void offer(Object object, Class<?> type, long size, long interval, long stack) {
              sink.offer(object, type, size, interval);
            }

            @Override
            public long nextIntervalBytes() {
              return intervalBytes;
            }
          });

  private TestEngine() {}

  /** Runs the work with the engine offering to the sink. */
  static void run(long meanBytes, Offers to, Work work) {
    sink = to;
    intervalBytes = meanBytes;
    ENGINE.primeCurrentThread();
    ENGINE.setEnabled(true);
    try {
      work.run();
    } catch (Throwable e) {
      throw new AssertionError(e);
    } finally {
      ENGINE.setEnabled(false);
      intervalBytes = 1 << 19;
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
