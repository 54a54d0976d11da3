package dev.statmem.jmh.holders;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.internal.spi.Quantities;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Builds a heap of 10 million objects, and prints what a holder search and a heap dump cost on it.
 * Native memory is the rise of the peak resident size, so it needs Linux, a fixed heap and {@code
 * -XX:+AlwaysPreTouch}, and one JVM for each shape.
 */
public final class HolderCost {
  private static final int OBJECTS = 10_000_000;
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
    SamplerOptions options = SamplerOptions.defaults();
    if (args.length == 3) {
      options = options.withHolderBudget(Quantities.duration(args[1]), Quantities.bytes(args[2]));
    }
    try (Sampler sampler = Statmem.start(options)) {
      leak = build(args[0]);
      sampler.snapshotAfterGc();
      Stalls stalls = new Stalls();
      Files.writeString(Path.of("/proc/self/clear_refs"), "5"); // Resets the peak resident size.
      long residentBytes = statusBytes("VmRSS:");
      Profile profile = sampler.snapshotWithHolders();
      Thread.sleep(20);
      System.out.printf(
          "%s: pause %.3f s after a collection of %.3f s, native memory %d MiB, %.1f%% of live bytes under %s%n",
          args[0],
          stalls.otherSeconds(),
          stalls.collectionSeconds(),
          (statusBytes("VmHWM:") - residentBytes) >> 20,
          100 * bytesUnderRoot(profile) / profile.heap().liveBytes().value(),
          ROOT);
      profile.sites().stream()
          .flatMap(site -> site.holders().stream())
          .map(Holder::toString)
          .filter(path -> path.startsWith(ROOT))
          .distinct()
          .forEach(path -> System.out.println("  " + path));
      profile.health().notes().forEach(note -> System.out.println("  " + note));
    }
    if (args.length == 1) {
      System.out.printf("  empty walk: %.1f s%n", EmptyWalk.seconds(Objects.requireNonNull(leak)));
      dumpHeap();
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

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private static long statusBytes(String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  private static void dumpHeap() throws IOException {
    Path folder = Files.createTempDirectory("holder-cost");
    Path dump = folder.resolve("heap.hprof");
    try {
      long startNanos = System.nanoTime();
      double startCpuSeconds = cpuSeconds();
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpHeap(dump.toString(), /* live= */ true);
      System.out.printf(
          "  heap dump: %.1f s (CPU %.1f s), %d MiB%n",
          (System.nanoTime() - startNanos) / 1e9,
          cpuSeconds() - startCpuSeconds,
          Files.size(dump) >> 20);
    } finally {
      Files.deleteIfExists(dump);
      Files.delete(folder);
    }
  }
}
