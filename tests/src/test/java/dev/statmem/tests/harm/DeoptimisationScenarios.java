package dev.statmem.tests.harm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.tests.contract.Kit;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;

/**
 * As the JVM leaves compiled code, it makes the objects that the JIT had removed, and posts events
 * for them. Java code that runs in one and is deoptimised too crashes the JVM.
 */
final class DeoptimisationScenarios {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final MutableCallSite SITE = new MutableCallSite(constant(1));
  private static final MethodHandle CONSTANT = SITE.dynamicInvoker();
  private static final MethodHandle OTHER = constant(2);
  private static final int LENGTH = 32;

  private DeoptimisationScenarios() {}

  private static MethodHandle constant(int value) {
    return MethodHandles.constant(int.class, value);
  }

  /** The test keeps it from being inlined. */
  private static void invalidateIf(boolean now) {
    if (now) {
      SITE.setTarget(OTHER);
    }
  }

  private static long invalidated(int value, boolean now) throws Throwable {
    long[] removed = new long[LENGTH];
    removed[1] = value + (long) (int) CONSTANT.invokeExact();
    invalidateIf(now);
    return removed[1];
  }

  private static long trapped(int value, boolean now) {
    long[] removed = new long[LENGTH];
    removed[1] = value;
    return now ? removed[value & 1] : removed[1];
  }

  static void noJavaRunsWhileTheJvmRebuildsObjects() throws Throwable {
    long sum = 0;
    for (int i = 0; i < 50_000; i++) {
      sum += invalidated(i, false) + trapped(i, false);
    }
    Sampler sampler = Kit.sampler(0);
    long beforeBytes = THREADS.getCurrentThreadAllocatedBytes();
    sum += trapped(1, true) + invalidated(1, true);
    long madeBytes = THREADS.getCurrentThreadAllocatedBytes() - beforeBytes;
    assertTrue(sum > 0 && madeBytes >= 2 * LENGTH * Long.BYTES, madeBytes + " bytes were made");
    Profile rebuilt =
        sampler
            .snapshot()
            .filter(site -> site.stack().toString().matches("\\[[^,]*(trapped|invalidated).*"))
            .filter(site -> site.type().equals("long[]"));
    assertEquals(0, rebuilt.heap().allocatedBytes().value());
  }
}
