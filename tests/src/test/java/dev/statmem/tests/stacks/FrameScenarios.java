package dev.statmem.tests.stacks;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static java.lang.invoke.MethodType.methodType;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.H2Workload;
import dev.statmem.examples.workloads.JacksonWorkload;
import dev.statmem.examples.workloads.JavacWorkload;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.function.Executable;

/**
 * Stacks of every sort of frame. The JVM walks each sample's stack too, and one that differs from
 * what its return addresses stood for is a failure.
 */
public final class FrameScenarios {
  private static final int TWIN_RUNS = 5;

  private FrameScenarios() {}

  private static Profile compared(long intervalBytes, long leastCompared, Executable work)
      throws Throwable {
    // To follow regions, the JVM would deoptimise the frames below, and those are never compared.
    Sampler sampler =
        Statmem.current().orElseGet(() -> Kit.fresh(Scenarios.options().withFollowing(false)));
    sampler.setIntervalBytes(intervalBytes);
    sampler.setRegionIntervalBytes("exact", 0);
    Profile before = sampler.snapshot();
    work.execute();
    Profile after = sampler.snapshot();
    assertEquals(0, after.health().failures(), after.health()::toString);
    long compared = Kit.counter(after, "comparedStacks") - Kit.counter(before, "comparedStacks");
    System.out.println(compared + " stacks were compared");
    assertTrue(compared >= leastCompared, after.health()::toString);
    sampler.setIntervalBytes(512 * KIB);
    return after.since(before);
  }

  static void realPrograms() throws Throwable {
    compared(32 * KIB, 200, () -> H2Workload.run(3));
    compared(32 * KIB, 200, () -> JacksonWorkload.run(5));
    compared(32 * KIB, 20, () -> JavacWorkload.run(3));
  }

  /** Stacks that are alike at both ends, and differ in one call between. */
  @SuppressWarnings("DuplicateBranches")
  private static void branch(int bits, int depth, Runnable leaf) {
    if (depth == 0) {
      leaf.run();
    } else if ((bits & 1) == 0) {
      branch(bits >> 1, depth - 1, leaf);
    } else {
      branch(bits >> 1, depth - 1, leaf);
    }
  }

  private static void allocate() {
    Kit.sink = new byte[200];
  }

  private static void branches(int count) {
    for (int i = 0; i < count; i++) {
      branch(i, 5, FrameScenarios::allocate);
    }
  }

  /** The loop runs once, so only on-stack replacement can compile it. */
  public static void loopsThatAreReplacedOnTheStack() throws Throwable {
    compared(32 * KIB, 500, () -> branches(300_000));
  }

  /** Each redefinition discards the code of the other threads, wherever they are. */
  public static void constantDeoptimisation() throws Throwable {
    Instrumentation instrumentation = ByteBuddyAgent.install();
    AtomicBoolean done = new AtomicBoolean();
    Runnable twin = Twins.load("Hot", 1);
    Runnable work =
        () -> {
          for (int i = 0; !done.get(); i++) {
            branch(i, 4, twin);
          }
        };
    compared(
        256 * KIB,
        100,
        () -> {
          List<Thread> threads = List.of(new Thread(work), new Thread(work));
          threads.forEach(Thread::start);
          try {
            for (int round = 0; round < 15; round++) {
              for (int i = 0; i < 20_000; i++) {
                branch(i, 4, twin);
              }
              instrumentation.redefineClasses(
                  new ClassDefinition(twin.getClass(), Twins.classFile("Hot", 1)));
            }
          } finally {
            done.set(true);
          }
          for (Thread thread : threads) {
            thread.join();
          }
        });
  }

  private static void assertOwnSites(Profile profile, int count) {
    Profile twins = profile.filter(site -> site.type().equals("long[]") && isTwin(site.stack()));
    assertEquals(count, twins.sites().stream().map(site -> site.stack().get(0)).distinct().count());
    assertEquals(count * TWIN_RUNS, twins.heap().allocatedObjects().value(), 1e-6);
  }

  private static boolean isTwin(List<Frame> stack) {
    return !stack.isEmpty() && stack.get(0).className().startsWith("Twin");
  }

  public static void classesThatUnloadLeaveTheirAddressesToOthers() throws Throwable {
    long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
    Profile profile =
        compared(
            512 * KIB,
            12,
            () -> {
              for (int i = 10; i < 22; i++) {
                exactly(Twins.load("Twin" + i, 1));
                System.gc();
              }
            });
    assertTrue(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > unloaded);
    assertOwnSites(profile, 12);
  }

  public static void methodsThatAreRedefinedLeaveTheirAddressesToOthers() throws Throwable {
    Instrumentation instrumentation = ByteBuddyAgent.install();
    Runnable twin = Twins.load("Twin", 1);
    Profile profile =
        compared(
            512 * KIB,
            12,
            () -> {
              for (int line = 10; line < 22; line++) {
                instrumentation.redefineClasses(
                    new ClassDefinition(twin.getClass(), Twins.classFile("Twin", line)));
                System.gc();
                exactly(twin);
              }
            });
    assertOwnSites(profile, 12);
  }

  /** Samples all that a twin allocates, and has that named before the twin changes. */
  private static void exactly(Runnable twin) {
    try (Region unused = Statmem.region("exact")) {
      for (int i = 0; i < TWIN_RUNS; i++) {
        twin.run();
      }
    }
    Statmem.current().orElseThrow().health();
  }

  public static void methodHandlesReflectionAndProxies() throws Throwable {
    MethodHandle handle =
        MethodHandles.lookup()
            .findStatic(FrameScenarios.class, "branches", methodType(void.class, int.class));
    MethodHandle spread = handle.asSpreader(Object[].class, 1);
    Method method = FrameScenarios.class.getDeclaredMethod("branches", int.class);
    Runnable proxy =
        (Runnable)
            Proxy.newProxyInstance(
                null,
                new Class<?>[] {Runnable.class},
                (self, called, none) -> method.invoke(null, 2));
    compared(
        16 * KIB,
        300,
        () -> {
          for (int i = 0; i < 20_000; i++) {
            handle.invokeExact(1);
            spread.invoke(new Object[] {2});
            proxy.run();
          }
        });
  }

  public static void callsFromNativeCodeAndThreadsThatAttach() throws Throwable {
    Runnable work = () -> branches(4);
    Profile profile =
        compared(
            8 * KIB,
            300,
            () -> {
              for (int i = 0; i < 3_000; i++) {
                branch(i, 2, () -> NativeCalls.callBack(() -> NativeCalls.callBack(work)));
              }
              for (int i = 0; i < 20; i++) {
                NativeCalls.onAttachedThread(() -> branches(200));
              }
            });
    assertEquals(
        profile.health().engine() == Engine.JVMTI,
        profile.sites().stream().anyMatch(site -> site.stack().isEmpty()));
  }

  /** The walk gives up at an upcall, so the JVM names these. The callers must not be lost. */
  public static void foreignUpcalls() throws Throwable {
    if (Runtime.version().feature() < 21) {
      return;
    }
    MethodHandle call = NativeCalls.throughUpcall(() -> Kit.churn(8 * KIB, KIB));
    Runnable leaf =
        () -> {
          try {
            call.invokeExact();
          } catch (Throwable e) {
            throw new AssertionError(e);
          }
        };
    Profile profile =
        compared(
            16 * KIB,
            0,
            () -> {
              for (int i = 0; i < 2_048; i++) {
                leaf.run();
                branch(0, 1, leaf);
              }
            });
    Kit.assertNear(16 * MIB, Kit.arraysUnder(profile, "branch").heap().allocatedBytes(), 16 * KIB);
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void descendForEver(int depth) {
    Kit.sink = new byte[depth < 1_200 ? 200 : 0];
    descendForEver(depth + 1);
  }

  /**
   * Samples at the very end of the stack fail and are counted, so only a wrong stack fails here.
   */
  static void deepRecursionAndOverflow() throws InterruptedException {
    Sampler sampler = Kit.sampler(4 * KIB);
    long before = Kit.counter(sampler.snapshot(), "comparedStacks");
    Thread thread =
        new Thread(
            null,
            () -> {
              for (int i = 0; i < 100; i++) {
                try {
                  descendForEver(0);
                } catch (StackOverflowError expected) {
                  // The next descent meets other code.
                }
              }
            },
            "deep",
            256 * KIB);
    thread.start();
    thread.join();
    Profile after = sampler.snapshot();
    assertTrue(
        after.health().notes().stream().noneMatch(note -> note.contains("return addresses")),
        after.health()::toString);
    assertTrue(Kit.counter(after, "comparedStacks") > before + 100, after.health()::toString);
    sampler.close();
  }

  @SuppressWarnings("ThreadPriorityCheck")
  public static void virtualThreadsThatYield() throws Throwable {
    ExecutorService threads = Kit.virtualThreads();
    compared(
        8 * KIB,
        // The JNI checks keep the walk from the frames that are still in the heap.
        ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xcheck:jni")
            ? 0
            : 1_000,
        () -> {
          List<Future<?>> tasks = new ArrayList<>();
          for (int task = 0; task < 200; task++) {
            SplittableRandom random = new SplittableRandom(task);
            Runnable leaf =
                () -> {
                  branches(8);
                  switch (random.nextInt(8)) {
                    case 0 -> LockSupport.parkNanos(100_000);
                    case 1, 2 -> Thread.yield();
                    default -> {}
                  }
                  branches(8);
                };
            Runnable work =
                () -> {
                  for (int i = 0; i < 30; i++) {
                    branch(random.nextInt(4), random.nextBoolean() ? 2 : 120, leaf);
                  }
                };
            tasks.add(threads.submit(work));
          }
          // Frames that a collection has seen come back from the heap a few at a time.
          System.gc();
          for (Future<?> task : tasks) {
            task.get();
          }
        });
    threads.shutdown();
  }
}
