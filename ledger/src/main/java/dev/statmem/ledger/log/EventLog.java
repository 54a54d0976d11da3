package dev.statmem.ledger.log;

import dev.statmem.Health;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.LedgerState;
import dev.statmem.ledger.log.LogSink.Batch;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a ledger's events into the records of a file. It belongs to the ledger's thread.
 *
 * <p>Whenever events can't be appended (the file is at its cap, the disk is behind, the heap was
 * full), they are dropped, and the file is replaced by a checkpoint of the ledger as soon as the
 * disk is free. A replay loses nothing by that, unless the checkpoint itself must shed old history
 * to fit the cap.
 */
public final class EventLog {
  private static final long FLUSH_NANOS = 200_000_000;

  /** While nothing else happens, only the clock is written in between. */
  private static final long IDLE_HEALTH_NANOS = 1_000_000_000;

  /** How long to leave a full heap alone before asking it for a checkpoint again. */
  private static final long RETRY_NANOS = 1_000_000_000;

  private static final int ALL_HISTORY = Integer.MAX_VALUE;

  /** Enough timeline points for a verdict. */
  private static final int LEAST_HISTORY = 16;

  private final long maxBytes;
  private final Ledger ledger;
  private final LogSink sink;
  private EventEncoder encoder;
  private long generation;
  private int history = ALL_HISTORY;
  private long roomBytes;
  private long nextFlushNanos;
  private long nextHealthNanos;
  private @Nullable FoundHolders holders;
  private boolean holdersAreNew;
  private volatile boolean overCap;

  /** Starts a log of a ledger that is still empty. */
  public EventLog(Ledger ledger, LogSink sink, long maxBytes) {
    this.maxBytes = maxBytes;
    this.ledger = ledger;
    this.sink = sink;
    encoder = new EventEncoder(ledger, generation);
    Batch first = Batch.of(encoder.take(), /* replaces= */ false);
    roomBytes = sink.canBeReplaced() ? roomAfter(first) : Long.MAX_VALUE;
    sink.start(first);
    encoder.attach();
  }

  /** Comes after each of the aggregator's rounds, so about every 100 ms or sooner. */
  public void tick(long timeNanos, Supplier<Health> health) {
    if (timeNanos >= nextFlushNanos || (encoder.isAttached() && encoder.isUrgent())) {
      nextFlushNanos = timeNanos + FLUSH_NANOS;
      flush(timeNanos, health, /* last= */ false);
    }
  }

  /** Keeps what a search has found, in place of the one before. */
  public void keep(FoundHolders found) {
    holders = found;
    holdersAreNew = true;
    nextFlushNanos = 0;
  }

  /** Returns sentences for the profile's health, such as why the log stopped. */
  public List<String> notes() {
    if (!sink.notes().isEmpty()) {
      return sink.notes();
    }
    return overCap
        ? List.of(
            "The event log's cap of "
                + maxBytes
                + " bytes is too small for the sites and live samples, so the log may exceed it.")
        : List.of();
  }

  /** Ends the log, so that it replays to {@code ledger.snapshot(timeNanos, health)}. */
  public void close(long timeNanos, Health health) {
    try {
      flush(timeNanos, () -> health, /* last= */ true);
    } finally {
      encoder.detach();
      sink.close();
    }
  }

  private void flush(long timeNanos, Supplier<Health> health, boolean last) {
    if (sink.hasFailed()) {
      encoder.detach();
      return;
    }
    boolean healthDue =
        last || !encoder.isAttached() || encoder.holdsEvents() || timeNanos >= nextHealthNanos;
    // Asked for first: if it throws, the log is as it was.
    Health current = healthDue ? health.get() : null;
    try {
      if (encoder.isAttached()) {
        if (current != null) {
          encoder.health(noted(current));
          nextHealthNanos = timeNanos + IDLE_HEALTH_NANOS;
        }
        append(timeNanos, last);
      }
      if (!encoder.isAttached() && current != null && (last || sink.isIdle())) {
        replace(timeNanos, current, last);
      }
    } catch (OutOfMemoryError e) {
      encoder.detach();
      nextFlushNanos = timeNanos + RETRY_NANOS;
    } catch (RuntimeException e) {
      sink.fail(e);
    }
  }

  private void append(long timeNanos, boolean last) {
    if (holders != null && holdersAreNew) {
      holdersAreNew = false;
      encoder.holders(holders);
    }
    encoder.clock(timeNanos);
    if (last) {
      encoder.end();
    }
    Batch batch = Batch.of(encoder.take(), /* replaces= */ false);
    if (batch.sizeBytes() > roomBytes || sink.isBehind()) {
      encoder.detach();
    } else {
      sink.submit(batch);
      roomBytes -= batch.sizeBytes();
    }
  }

  private void replace(long timeNanos, Health health, boolean last) {
    LedgerState state = ledger.state();
    Batch batch = checkpoint(state, timeNanos, health, last);
    while (roomAfter(batch) < maxBytes / 4 && history > LEAST_HISTORY) {
      history = Math.min(history, TimelineData.MAX_POINTS) / 2;
      batch = checkpoint(state, timeNanos, health, last);
    }
    sink.submit(batch);
    // Some room is needed whatever the cap, or every flush would rewrite the whole file.
    long leastRoomBytes = batch.sizeBytes() / 8;
    overCap = roomAfter(batch) < leastRoomBytes;
    roomBytes = Math.max(roomAfter(batch), leastRoomBytes);
    encoder.attach();
  }

  private Batch checkpoint(LedgerState state, long timeNanos, Health health, boolean last) {
    encoder = new EventEncoder(ledger, ++generation);
    encoder.health(noted(health));
    encoder.clock(timeNanos);
    encoder.checkpoint(history == ALL_HISTORY ? state : state.withHistory(history));
    if (holders != null) {
      encoder.holders(holders);
    }
    if (last) {
      encoder.end();
    }
    return Batch.of(encoder.take(), /* replaces= */ true);
  }

  private Health noted(Health health) {
    return history == ALL_HISTORY
        ? health
        : health.withNotes(
            List.of(
                "To fit its cap, the event log has merged old timeline points and dropped old"
                    + " measurements. Totals and live samples are complete."));
  }

  private long roomAfter(Batch first) {
    return maxBytes - LogFormat.HEADER_BYTES - first.sizeBytes();
  }
}
