package dev.statmem.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A child process whose output goes to files. Closing it ends it. */
public final class Command implements AutoCloseable {
  private static final long HANG_SECONDS = Long.getLong("hang.seconds", 240);

  /** How a process ended. */
  public record Result(int exitCode, String out, String err) {
    /** Fails the test, with the output, unless the exit code is 0. */
    public Result ok() {
      assertEquals(0, exitCode, () -> "The child failed:\n" + out + err);
      return this;
    }
  }

  private final Process process;
  private final Path out;
  private final Path err;

  private Command(ProcessBuilder builder) throws IOException {
    out = Files.createTempFile("statmem-test", ".out");
    err = Files.createTempFile("statmem-test", ".err");
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  public static Command start(ProcessBuilder builder) {
    try {
      return new Command(builder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a program to its end. Each word may be a string, a path or a number. */
  public static Result run(Object... words) {
    try (Command command = start(new ProcessBuilder(strings(words)))) {
      return command.await();
    }
  }

  static List<String> strings(Object... words) {
    return Arrays.stream(words).map(String::valueOf).toList();
  }

  public Process process() {
    return process;
  }

  /** Waits until standard output or error holds the text, and returns both so far. */
  public String awaitOutput(String text) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(HANG_SECONDS);
    while (true) {
      boolean alive = process.isAlive();
      String output = read(out) + read(err);
      if (output.contains(text)) {
        return output;
      }
      if (!alive || System.nanoTime() > deadline) {
        return fail("The child never printed '" + text + "':\n" + output);
      }
      Thread.sleep(20);
    }
  }

  public Result await() {
    try {
      if (!process.waitFor(HANG_SECONDS, TimeUnit.SECONDS)) {
        fail("The child hung:\n" + read(out) + read(err));
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return new Result(process.exitValue(), read(out), read(err));
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
    out.toFile().delete();
    err.toFile().delete();
  }
}
