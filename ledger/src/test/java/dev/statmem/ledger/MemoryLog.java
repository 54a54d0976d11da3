package dev.statmem.ledger;

import dev.statmem.ledger.log.LogFormat;
import dev.statmem.ledger.log.LogSink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A log's file, in memory. */
final class MemoryLog implements LogSink {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  int replacements;

  Path writeTo(Path file) throws IOException {
    return Files.write(file, bytes.toByteArray());
  }

  @Override
  public boolean canBeReplaced() {
    return true;
  }

  @Override
  public void start(Batch first) {
    bytes.reset();
    bytes.writeBytes(LogFormat.header());
    first.records().forEach(bytes::writeBytes);
  }

  @Override
  public void submit(Batch batch) {
    if (batch.replaces()) {
      replacements++;
      start(batch);
    } else {
      batch.records().forEach(bytes::writeBytes);
    }
  }

  @Override
  public boolean isIdle() {
    return true;
  }

  @Override
  public boolean isBehind() {
    return false;
  }

  @Override
  public void fail(Throwable cause) {
    throw new AssertionError(cause);
  }

  @Override
  public boolean hasFailed() {
    return false;
  }

  @Override
  public List<String> notes() {
    return List.of();
  }

  @Override
  public void close() {}
}
