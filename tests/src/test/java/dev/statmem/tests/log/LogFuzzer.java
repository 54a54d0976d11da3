package dev.statmem.tests.log;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32;

/** Damages the records of the sample logs, mends their checksums, and reads the result. */
public final class LogFuzzer {
  private static final int HEADER_BYTES = 9;
  private static final int RECORD_HEAD_BYTES = 8;

  private final List<byte[]> logs = List.of(sample(1), sample(2));
  private final SplittableRandom random;
  private final Path file;
  long profiles;
  private long messages;
  private long slowestNanos;

  LogFuzzer(Path file, long seed) throws IOException {
    this.file = file;
    this.random = new SplittableRandom(seed);
  }

  /** Takes the minutes to run for. The input that failed stays in {@code fuzzed.smlog}. */
  public static void main(String[] args) throws IOException {
    long seed = System.currentTimeMillis();
    System.out.println("seed " + seed);
    LogFuzzer fuzzer = new LogFuzzer(Path.of("fuzzed.smlog"), seed);
    long endNanos = System.nanoTime() + Long.parseLong(args[0]) * 60_000_000_000L;
    while (System.nanoTime() < endNanos) {
      fuzzer.tryOne();
    }
    System.out.printf(
        "%d profiles, %d messages, the slowest in %d ms%n",
        fuzzer.profiles, fuzzer.messages, fuzzer.slowestNanos / 1_000_000);
  }

  private static byte[] sample(int version) throws IOException {
    try (InputStream in = LogFuzzer.class.getResourceAsStream("version-" + version + ".smlog")) {
      return in.readAllBytes();
    }
  }

  /** Fails unless the input gives a message that names the file, or a profile that exports. */
  void tryOne() throws IOException {
    Files.write(file, damaged(logs.get(random.nextInt(logs.size()))));
    long startNanos = System.nanoTime();
    Profile profile;
    try {
      profile = Profiles.read(file);
    } catch (IOException e) {
      assertTrue(e.getMessage().contains(file.toString()), e::toString);
      messages++;
      return;
    } finally {
      slowestNanos = Math.max(slowestNanos, System.nanoTime() - startNanos);
    }
    Format format = List.of(Format.values()).get(random.nextInt(Format.values().length));
    Profiles.write(profile, format, OutputStream.nullOutputStream());
    profiles++;
  }

  private byte[] damaged(byte[] log) {
    List<byte[]> records = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(log).position(HEADER_BYTES);
    while (in.hasRemaining()) {
      byte[] record = new byte[in.getInt()];
      in.getInt();
      in.get(record);
      records.add(record);
    }
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(records.size());
      switch (random.nextInt(10)) {
        case 0 -> records.add(at, records.get(random.nextInt(records.size())));
        case 1 -> records.set(at, new byte[0]);
        default -> records.set(at, changed(records.get(at)));
      }
    }
    records.removeIf(record -> record.length == 0);
    int sizeBytes = records.stream().mapToInt(record -> RECORD_HEAD_BYTES + record.length).sum();
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + sizeBytes).put(log, 0, HEADER_BYTES);
    for (byte[] record : records) {
      CRC32 checksum = new CRC32();
      checksum.update(record);
      out.putInt(record.length).putInt((int) checksum.getValue()).put(record);
    }
    return out.array();
  }

  /** A run of 0xff bytes is a huge number, a NaN or a huge length, wherever it lands. */
  private byte[] changed(byte[] record) {
    if (record.length == 0) {
      return record;
    }
    int at = random.nextInt(record.length);
    byte[] run = new byte[1 + random.nextInt(9)];
    Arrays.fill(run, (byte) (random.nextInt(4) == 0 ? 0 : 0xff));
    run[run.length - 1] = (byte) random.nextInt();
    int replaced = Math.min(record.length - at, random.nextBoolean() ? run.length : 1);
    return ByteBuffer.allocate(record.length - replaced + run.length)
        .put(record, 0, at)
        .put(run)
        .put(record, at + replaced, record.length - at - replaced)
        .array();
  }
}
