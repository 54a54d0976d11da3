package dev.statmem.jmh.compare;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The CPU time of a Linux process without its JIT, in nanoseconds where the usual clocks tick at 10
 * ms. A thread that ends keeps the time that it had when last seen.
 */
final class ProcessClock {
  private static final Pattern WORKLOAD_THREAD = Pattern.compile("java|pool-|ForkJoinPool");

  /** Their work is done once, and so would count for less the longer a run is. */
  private static final Pattern COMPILER_THREAD = Pattern.compile("C[12] Compiler");

  /** The background is the GC, the profiler's own threads and the like. */
  record Reading(long allNanos, long backgroundNanos) {}

  private final Path threads;
  private final Map<Path, Reading> byThread = new HashMap<>();

  ProcessClock(long pid) throws IOException {
    Path process = Path.of("/proc", Long.toString(pid));
    if (!Files.isReadable(process.resolve("schedstat"))) {
      throw new IOException("Measuring CPU time needs Linux's " + process.resolve("schedstat"));
    }
    threads = process.resolve("task");
  }

  Reading read() throws IOException {
    try (DirectoryStream<Path> running = Files.newDirectoryStream(threads)) {
      for (Path thread : running) {
        read(thread);
      }
    }
    return new Reading(
        byThread.values().stream().mapToLong(Reading::allNanos).sum(),
        byThread.values().stream().mapToLong(Reading::backgroundNanos).sum());
  }

  private void read(Path thread) throws IOException {
    try {
      String fields = Files.readString(thread.resolve("schedstat"));
      long nanos = Long.parseLong(fields.substring(0, fields.indexOf(' ')));
      String name = Files.readString(thread.resolve("comm"));
      if (!COMPILER_THREAD.matcher(name).lookingAt()) {
        boolean works = WORKLOAD_THREAD.matcher(name).lookingAt();
        byThread.put(thread, new Reading(nanos, works ? 0 : nanos));
      }
    } catch (IOException e) {
      if (Files.exists(thread)) {
        throw e;
      }
    }
  }
}
