package dev.statmem.jmh.holders;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Times the JVM's own part of a heap walk. It compiles its C with {@code cc}, on Linux. */
final class EmptyWalk {
  private EmptyWalk() {}

  static double seconds(Object start) throws IOException, InterruptedException {
    Path source = Files.createTempFile("empty_walk", ".c");
    Path library = Files.createTempFile("empty_walk", ".so");
    try (InputStream in = EmptyWalk.class.getResourceAsStream("empty_walk.c")) {
      Files.write(source, Objects.requireNonNull(in).readAllBytes());
      String include = "-I" + Path.of(System.getProperty("java.home"), "include");
      new ProcessBuilder(
              "cc",
              "-O2",
              "-shared",
              "-fPIC",
              include,
              include + "/linux",
              "-o" + library,
              source.toString())
          .inheritIO()
          .start()
          .waitFor();
      System.load(library.toString());
    } finally {
      Files.delete(source);
      Files.deleteIfExists(library);
    }
    long startNanos = System.nanoTime();
    int error = walk(start);
    if (error != 0) {
      throw new IllegalStateException("FollowReferences gave JVMTI error " + error);
    }
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private static native int walk(Object start);
}
