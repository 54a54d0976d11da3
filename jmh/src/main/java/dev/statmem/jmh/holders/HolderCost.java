package dev.statmem.jmh.holders;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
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

  public static void main(String[] args) throws IOException {
    if (args.length != 1) {
      throw new IllegalArgumentException("Name a shape: map, list, chain, array or records.");
    }
    try (Sampler sampler = Statmem.start()) {
      leak = build(args[0]);
      sampler.snapshotAfterGc();
      AtomicLong longestStallNanos = watchStalls();
      long residentBytes = statusBytes("VmRSS:");
      long startNanos = System.nanoTime();
      double startCpuSeconds = cpuSeconds();
      Profile profile = sampler.snapshotWithHolders();
      System.out.printf(
          "%s: call %.1f s (CPU %.1f s), longest pause %.1f s, native memory %d MiB, %.1f%% of live bytes under %s%n",
          args[0],
          (System.nanoTime() - startNanos) / 1e9,
          cpuSeconds() - startCpuSeconds,
          longestStallNanos.get() / 1e9,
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
    dumpHeap();
  }

  @SuppressWarnings("JdkObsolete")
  private static @Nullable Object build(String shape) {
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

  /** Starts a thread that wakes each millisecond, and notes the longest time that it could not. */
  private static AtomicLong watchStalls() {
    AtomicLong longestNanos = new AtomicLong();
    Thread watcher =
        new Thread(
            () -> {
              for (long before = System.nanoTime(); ; ) {
                LockSupport.parkNanos(1_000_000);
                long now = System.nanoTime();
                longestNanos.accumulateAndGet(now - before, Math::max);
                before = now;
              }
            });
    watcher.setDaemon(true);
    watcher.start();
    return longestNanos;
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
