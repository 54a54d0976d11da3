package dev.statmem.ledger.log;

import java.util.List;

/** Where an {@link EventLog}'s records go. No method but {@link #close} waits or throws. */
public interface LogSink {
  /** Records, to be appended or to make up a new file. */
  record Batch(List<byte[]> records, boolean replaces, long sizeBytes) {
    static Batch of(List<byte[]> records, boolean replaces) {
      long sizeBytes = 0;
      for (byte[] record : records) {
        sizeBytes += record.length;
      }
      return new Batch(records, replaces, sizeBytes);
    }
  }

  /** Returns false for a pipe or a device, which no cap applies to. */
  boolean canBeReplaced();

  /** Begins with the first record. */
  void start(Batch first);

  void submit(Batch batch);

  /** Returns whether all that was submitted has been written. */
  boolean isIdle();

  /** Returns whether so much waits to be written that no more should be submitted. */
  boolean isBehind();

  /** Stops writing for good. */
  void fail(Throwable cause);

  boolean hasFailed();

  /** Returns sentences for the profile's health, such as why writing has stopped. */
  List<String> notes();

  /** Waits a while for what was submitted. */
  void close();
}
