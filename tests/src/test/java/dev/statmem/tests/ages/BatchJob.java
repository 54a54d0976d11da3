package dev.statmem.tests.ages;

import dev.statmem.Statmem;
import java.util.Arrays;

/** Holds 80, 240 and 160 MiB from three lines, one after the other, and frees it all. */
final class BatchJob {
  static final int BLOCK_BYTES = 4_096;

  @SuppressWarnings("UnusedVariable")
  private static volatile Object held;

  private BatchJob() {}

  /** Takes how long each phase lasts, and how many rounds of the watch the second waits for. */
  public static void main(String[] args) throws InterruptedException {
    long millis = Long.parseLong(args[0]);
    held = read(blocks(80));
    Thread.sleep(millis);
    held = null;
    held = sort(blocks(240));
    Thread.sleep(millis);
    // On a busy machine a round may take longer than any phase.
    for (long goal = rounds() + Long.parseLong(args[1]); rounds() < goal; ) {
      Thread.sleep(100);
    }
    held = null;
    held = write(blocks(160));
    Thread.sleep(millis);
    held = null;
  }

  private static long rounds() {
    return Statmem.current().orElseThrow().health().counters().getOrDefault("watchRounds", 0L);
  }

  private static byte[][] blocks(int mebibytes) {
    return new byte[(mebibytes << 20) / BLOCK_BYTES][];
  }

  private static Object read(byte[][] blocks) {
    Arrays.setAll(blocks, i -> new byte[BLOCK_BYTES - 16]);
    return blocks;
  }

  private static Object sort(byte[][] blocks) {
    Arrays.setAll(blocks, i -> new byte[BLOCK_BYTES - 16]);
    return blocks;
  }

  private static Object write(byte[][] blocks) {
    Arrays.setAll(blocks, i -> new byte[BLOCK_BYTES - 16]);
    return blocks;
  }
}
