package dev.statmem.jmh.compare;

import dev.statmem.examples.workloads.H2Workload;
import dev.statmem.examples.workloads.JacksonWorkload;
import dev.statmem.examples.workloads.JavacWorkload;
import dev.statmem.examples.workloads.Mix;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.SmallObjects;
import dev.statmem.jmh.common.Stacks;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;

/** Work that comes in equal steps, each much smaller than the young generation. */
interface Workload {
  String NAMES =
      "depth-N, threads-N, large-arrays, virtual-threads, jackson, h2, javac, json-pool, json-threads";

  /** Does one step, and returns the true bytes of each site; of a real program, only the total. */
  long[] step() throws Exception;

  /** Returns the CPU time so far of threads that were too short-lived for {@link ProcessClock}. */
  default long endedThreadNanos() {
    return 0;
  }

  static boolean exists(String name) {
    return name.matches(NAMES.replace(", ", "|").replace("N", "[1-9]\\d{0,2}"));
  }

  /** Returns the CPU time after which the JIT has done most of its work. */
  static double warmUpSeconds(String name) {
    return switch (name) {
      case "jackson", "h2", "json-pool", "json-threads" -> 5;
      case "javac" -> 12;
      default -> 1;
    };
  }

  static Workload named(String name) throws ReflectiveOperationException {
    return switch (name) {
      case "jackson" -> program(() -> JacksonWorkload.run(1));
      case "h2" -> program(() -> H2Workload.run(2));
      case "javac" -> program(() -> JavacWorkload.run(1));
      case "json-pool" -> JsonService.onPool();
      case "json-threads" -> JsonService.onNewThreads();
      case "large-arrays" -> () -> Mix.EQUAL_SHARES.run(4 << 20);
      case "virtual-threads" -> tasks(virtualThreads(), 256, 64 << 10);
      default -> {
        int count = Integer.parseInt(name.substring(name.indexOf('-') + 1));
        yield name.startsWith("depth-")
            ? new AtDepth(count, 1 << 20)
            : tasks(Executors.newFixedThreadPool(count), count, 16_384 / count * 1_024);
      }
    };
  }

  private static Workload program(LongSupplier round) {
    return () -> {
      long beforeBytes = Meters.threadAllocatedBytes();
      long unused = round.getAsLong();
      return new long[] {Meters.threadAllocatedBytes() - beforeBytes};
    };
  }

  private static ExecutorService virtualThreads() throws ReflectiveOperationException {
    return (ExecutorService)
        Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  private static Workload tasks(ExecutorService executor, int count, int bytesPerTask) {
    List<Callable<long[]>> tasks = Collections.nCopies(count, new AtDepth(60, bytesPerTask)::step);
    return () -> {
      long[] bytes = new long[SmallObjects.SITES];
      for (Future<long[]> task : executor.invokeAll(tasks)) {
        add(bytes, task.get());
      }
      return bytes;
    };
  }

  static void add(long[] sums, long[] bytes) {
    Arrays.setAll(sums, site -> sums[site] + bytes[site]);
  }

  /** Small objects, whose stacks have a given number of frames. */
  final class AtDepth implements Workload {
    /** The lambda, {@link SmallObjects#allocate} and the site. */
    private static final int INNER_FRAMES = 3;

    private final int depth;
    private final Runnable allocate;
    private final long[] siteBytes = new long[SmallObjects.SITES];

    /** Set by the first steps, which all find the same value. */
    private volatile int outerFrames;

    AtDepth(int depth, int stepBytes) {
      this.depth = depth;
      this.allocate = () -> SmallObjects.allocate(stepBytes);
      Arrays.fill(siteBytes, stepBytes / SmallObjects.SITES);
    }

    @Override
    public long[] step() {
      if (outerFrames == 0) {
        outerFrames = Stacks.depth();
      }
      Stacks.descend(depth - outerFrames - INNER_FRAMES, allocate);
      return siteBytes.clone();
    }
  }
}
