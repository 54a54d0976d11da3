package dev.statmem.tests.harm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Calls into the sampler with every amount of stack left, so that each call in it overflows in
 * turn. The rounds go on while the JIT compiles them, since inlining changes which call needs most.
 */
public final class OverflowScenarios {
  private static final int ROUNDS = 20;
  private static final int FRAMES_TRIED = 100;
  private static final int STACK_BYTES = 200_000;

  private static int overflows;

  private OverflowScenarios() {}

  /** It needs the agent. */
  static void directBuffersLeaveTheThreadSampled() throws Exception {
    assertStillSampled(Statmem.current().orElseThrow(), () -> ByteBuffer.allocateDirect(1));
  }

  static void resourcesLeaveTheThreadSampled() throws Exception {
    assertStillSampled(Kit.sampler(0), () -> Statmem.acquire("handle", 1).close());
  }

  static void callsOfTheSamplerLeaveTheThreadSampled() throws Exception {
    Sampler sampler = Kit.sampler(0);
    assertStillSampled(sampler, sampler::resume);
  }

  static void loadingClassesLeavesTheThreadSampled() throws Exception {
    byte[] classFile = itemClassFile();
    assertStillSampled(Kit.sampler(0), () -> new Definer().define(classFile));
  }

  private static byte[] itemClassFile() throws IOException {
    try (InputStream in = Kit.class.getResourceAsStream("Kit$Item.class")) {
      return in.readAllBytes();
    }
  }

  private static final class Definer extends ClassLoader {
    void define(byte[] classFile) {
      defineClass(null, classFile, 0, classFile.length);
    }
  }

  private static void assertStillSampled(Sampler sampler, Runnable action) throws Exception {
    Profile before = sampler.snapshot();
    onSmallStack(action);
    Profile items = Kit.itemsOf(sampler.snapshot().since(before));
    assertEquals(ROUNDS, items.heap().allocatedObjects().value());
  }

  static void noWeakReferenceIsLeftBehind() throws Exception {
    // Whatever the JVM and the shim keep for good is made by now.
    Kit.fresh(Scenarios.options()).close();
    long before = weakReferences();
    try (Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(0))) {
      onSmallStack(() -> Kit.sink = Statmem.track(new Object(), "handle", 1));
      assertTrue(sampler.snapshot().health().liveSamples() > 0);
    }
    assertEquals(before, weakReferences());
  }

  private static long weakReferences() throws JMException {
    Object dump =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "threadPrint",
                new Object[] {null},
                new String[] {String[].class.getName()});
    Matcher count = Pattern.compile("weak refs: (\\d+)").matcher(dump.toString());
    assertTrue(count.find(), dump::toString);
    return Long.parseLong(count.group(1));
  }

  /** Allocates one item after each round. */
  private static void onSmallStack(Runnable action)
      throws InterruptedException, ExecutionException {
    // A class that first initialises at the stack's end stays broken.
    action.run();
    overflows = 0;
    FutureTask<Void> rounds =
        new FutureTask<>(
            () -> {
              for (int round = 0; round < ROUNDS; round++) {
                fromTheStacksEnd(action);
                Kit.items(1);
              }
              return null;
            });
    new Thread(null, rounds, "deep", STACK_BYTES).start();
    rounds.get();
    assertTrue(overflows > 0);
  }

  /** Returns how many frames lay below this one. */
  @SuppressWarnings("InfiniteRecursion")
  private static int fromTheStacksEnd(Runnable action) {
    int below;
    try {
      below = fromTheStacksEnd(action) + 1;
    } catch (StackOverflowError end) {
      below = 0;
    }
    try {
      if (below < FRAMES_TRIED) {
        action.run();
      }
    } catch (StackOverflowError tooNear) {
      overflows++;
    }
    return below;
  }
}
