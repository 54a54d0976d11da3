package dev.statmem.jmh.holders;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.internal.spi.Quantities;
import dev.statmem.sampler.jvm.SystemFile;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Builds a heap of 10 million objects, or of {@code -Dobjects}, and prints what a holder search and
 * a heap dump cost on it. It needs Linux, a quiet machine and one JVM for each shape.
 */
public final class HolderCost {
  private static final int OBJECTS = Integer.getInteger("objects", 10_000_000);
  private static final String ROOT = "static HolderCost.leak";

  @SuppressWarnings("UnusedVariable") // The search reads it.
  private static @Nullable Object leak;

  private record Item(@Nullable Object content) {}

  private record Customer(String name, List<Item> orders) {}

  private HolderCost() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 1 && args.length != 3) {
      throw new IllegalArgumentException(
          "Name a shape (map, list, chain, array, records, nulls or frames), and perhaps a budget"
              + " such as 100ms 64m.");
    }
    SamplerOptions options = SamplerOptions.defaults().withLeakWatch(false);
    if (args.length == 3) {
      options = options.withHolderBudget(Quantities.duration(args[1]), Quantities.bytes(args[2]));
    }
    try (Sampler sampler = Statmem.start(options)) {
      leak = build(args[0]);
      sampler.snapshotAfterGc();
      double stallSeconds = search(args[0], sampler);
      if (args.length == 1) {
        double dumpSeconds = dumpHeap();
        System.out.printf(
            "  heap dump: stall %.2f s; the search's is %.3f of that%n",
            dumpSeconds, stallSeconds / dumpSeconds);
      }
    }
  }

  /** Returns the longest stall. */
  private static double search(String shape, Sampler sampler) throws InterruptedException {
    try (Stalls stalls = new Stalls()) {
      long startNanos = System.nanoTime();
      double startSeconds = childSeconds();
      Profile profile = sampler.snapshotWithHolders();
      System.out.printf(
          "%s: longest stall %.0f ms, %.1f s in all, the copy's CPU %.1f s, memory %d MiB, %.1f%% of"
              + " live bytes under %s%n",
          shape,
          1e3 * stalls.longestSeconds(),
          (System.nanoTime() - startNanos) / 1e9,
          childSeconds() - startSeconds,
          stalls.takenBytes() >> 20,
          100 * bytesUnderRoot(profile) / profile.heap().liveBytes().value(),
          ROOT);
      profile.sites().stream()
          .flatMap(site -> site.holders().stream())
          .filter(holder -> holder.path().get(0).equals(ROOT) && holder.cut().isPresent())
          .map(holder -> holder.cut().get() + " retains " + holder.retainedBytes().orElseThrow())
          .distinct()
          .forEach(cut -> System.out.println("  " + cut));
      profile.health().notes().forEach(note -> System.out.println("  " + note));
      return stalls.longestSeconds();
    }
  }

  @SuppressWarnings("JdkObsolete")
  private static @Nullable Object build(String shape) throws InterruptedException {
    return switch (shape) {
      case "map" -> {
        Map<String, Item> map = new HashMap<>();
        for (int i = 0; i < OBJECTS / 4; i++) {
          map.put("key" + i, new Item(null));
        }
        yield map;
      }
      case "list" -> fill(new LinkedList<>(), OBJECTS / 2);
      case "array" -> fill(new ArrayList<>(), OBJECTS);
      case "chain" -> {
        Item head = null;
        for (int i = 0; i < OBJECTS; i++) {
          head = new Item(head);
        }
        yield head;
      }
      case "records" -> {
        Map<Long, Customer> map = new HashMap<>();
        for (long i = 0; i < OBJECTS / 10; i++) {
          map.put(i, new Customer("name" + i, fill(new ArrayList<>(3), 3)));
        }
        yield map;
      }
      case "nulls" -> new Object[100][OBJECTS / 4];
      case "frames" -> {
        parkDeepThreads();
        yield fill(new ArrayList<>(), OBJECTS / 100);
      }
      default -> throw new IllegalArgumentException("Unknown shape: " + shape);
    };
  }

  private static List<Item> fill(List<Item> list, int count) {
    for (int i = 0; i < count; i++) {
      list.add(new Item(null));
    }
    return list;
  }

  private static double bytesUnderRoot(Profile profile) {
    return profile.sites().stream()
        .flatMap(site -> site.holders().stream())
        .filter(holder -> holder.path().get(0).equals(ROOT))
        .mapToDouble(holder -> holder.liveBytes().value())
        .sum();
  }

  /** Parks 1,000 threads under 100 compiled frames, each with an iterator that doesn't escape. */
  private static void parkDeepThreads() throws InterruptedException {
    List<Item> one = fill(new ArrayList<>(), 1);
    Semaphore parked = new Semaphore(0);
    for (int i = 0; i < 200_000; i++) {
      // With three kinds of last step, the compiled code stays valid for a fourth.
      descend(
          one, 100, i % 3 == 0 ? () -> {} : i % 3 == 1 ? Thread::onSpinWait : parked::drainPermits);
    }
    for (int i = 0; i < 1_000; i++) {
      Runnable park =
          () -> {
            parked.release();
            new Semaphore(0).acquireUninterruptibly();
          };
      Thread thread = new Thread(() -> descend(one, 100, park));
      thread.setDaemon(true);
      thread.start();
    }
    parked.acquire(1_000);
  }

  private static void descend(List<Item> one, int depth, Runnable last) {
    for (Item unused : one) {
      if (depth > 0) {
        descend(one, depth - 1, last);
      } else {
        last.run();
      }
    }
  }

  /** Returns the CPU time of the children that have ended, which Linux counts in hundredths. */
  private static double childSeconds() {
    String stat = SystemFile.read("/proc/self/stat").text();
    String[] fields = stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1);
    return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
  }

  /** Returns the longest stall. */
  private static double dumpHeap() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("holder-cost");
    Path dump = folder.resolve("heap.hprof");
    try (Stalls stalls = new Stalls()) {
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpHeap(dump.toString(), /* live= */ true);
      return stalls.longestSeconds();
    } finally {
      Files.deleteIfExists(dump);
      Files.delete(folder);
    }
  }
}
