package dev.statmem.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets a command finish its work after Ctrl-C, which in Java starts the shutdown hooks. */
final class Interruption {
  /** A target that hangs must not keep the command from ending. */
  private static final long LIMIT_SECONDS = 120;

  private static final CompletableFuture<Integer> EXIT_CODE = new CompletableFuture<>();
  private static volatile boolean hasCome;

  private Interruption() {}

  /** From now on Ctrl-C only sets {@link #hasCome}, and the JVM ends with {@link #finish}. */
  static void expect() {
    Runnable wait =
        () -> {
          hasCome = true;
          Runtime.getRuntime()
              .halt(
                  EXIT_CODE
                      .completeOnTimeout(Main.BAD_INPUT, LIMIT_SECONDS, TimeUnit.SECONDS)
                      .join());
        };
    Runtime.getRuntime().addShutdownHook(new Thread(wait, "statmem-interruption"));
  }

  static boolean hasCome() {
    return hasCome;
  }

  static void finish(int exitCode) {
    EXIT_CODE.complete(exitCode);
  }
}
