package dev.statmem.jmh.compare;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The CPU time of all threads of a Linux process, in nanoseconds where the usual clocks tick at 10
 * ms. A thread that ends keeps the time that it had when last seen.
 */
final class ProcessClock {
  private final Path threads;
  private final Map<Path, Long> nanosByThread = new HashMap<>();

  ProcessClock(long pid) throws IOException {
    Path process = Path.of("/proc", Long.toString(pid));
    if (!Files.isReadable(process.resolve("schedstat"))) {
      throw new IOException("Measuring CPU time needs Linux's " + process.resolve("schedstat"));
    }
    threads = process.resolve("task");
  }

  long cpuNanos() throws IOException {
    try (DirectoryStream<Path> running = Files.newDirectoryStream(threads)) {
      for (Path thread : running) {
        read(thread);
      }
    }
    return nanosByThread.values().stream().mapToLong(Long::longValue).sum();
  }

  private void read(Path thread) throws IOException {
    try {
      String fields = Files.readString(thread.resolve("schedstat"));
      nanosByThread.put(thread, Long.parseLong(fields.substring(0, fields.indexOf(' '))));
    } catch (IOException e) {
      if (Files.exists(thread)) {
        throw e;
      }
    }
  }
}
