package dev.statmem.ledger.log;

import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Dates;
import dev.statmem.ledger.Journal;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.LedgerState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a ledger's events into the records of one file, on the ledger's thread.
 *
 * <p>An event that fails half way, as when the heap is full, must not reach the ledger's caller.
 * The encoder detaches itself instead, and the log goes on from a checkpoint with a new encoder.
 */
final class EventEncoder implements Journal {
  private final Ledger ledger;
  private final RecordBuffer out = new RecordBuffer();
  private final ValueEncoder values = new ValueEncoder(out);
  private final AgeEncoder ages = new AgeEncoder(out, values);
  private List<String> notes = List.of();
  private long errorNanos = -1;
  private List<String> ownPackages = List.of();
  private Map<String, Long> entries = Map.of();
  private Map<String, Long> unfollowed = Map.of();
  private boolean attached;
  private boolean urgent;

  /** Writes the first record, by whose generation a reader tells one file from the next. */
  EventEncoder(Ledger ledger, long generation) {
    this.ledger = ledger;
    out.begin(LogFormat.START);
    out.text(ledger.runId());
    out.number(ledger.startEpochMillis());
    out.number(generation);
    out.seal();
  }

  void attach() {
    ledger.setJournal(this);
    attached = true;
  }

  void detach() {
    ledger.setJournal(Journal.NONE);
    attached = false;
  }

  boolean isAttached() {
    return attached;
  }

  boolean holdsEvents() {
    return !out.isEmpty();
  }

  /** Returns whether it holds a mark, or a sign that the program may be about to die. */
  boolean isUrgent() {
    return urgent;
  }

  /** Returns the records written since the last call. */
  List<byte[]> take() {
    urgent = false;
    return out.take();
  }

  void clock(long timeNanos) {
    out.begin(LogFormat.CLOCK);
    out.number(timeNanos);
  }

  void health(Health health) {
    out.begin(LogFormat.HEALTH);
    values.health(health);
    out.begin(LogFormat.FACTS);
    values.name(health.watch().name());
    out.flag(health.survivalKnown());
    ForgottenBuffers forgotten = health.forgottenBuffers();
    out.number(forgotten == null ? 0 : forgotten.bytes());
    values.label(forgotten == null ? null : forgotten.latest());
    entries = changes(LogFormat.ENTRIES, entries, health.regionEntries());
    unfollowed = changes(LogFormat.UNFOLLOWED, unfollowed, health.unfollowedBytes());
    OutOfMemory error = health.outOfMemory();
    if (error != null && error.timeNanos() != errorNanos) {
      errorNanos = error.timeNanos();
      values.outOfMemory(error);
    }
    if (!health.notes().equals(notes)) {
      notes = health.notes();
      out.begin(LogFormat.NOTES);
      values.texts(notes);
    }
    if (!health.ownPackages().equals(ownPackages)) {
      ownPackages = health.ownPackages();
      out.begin(LogFormat.OWN_PACKAGES);
      values.texts(ownPackages);
    }
  }

  /** Writes an event for each region whose figure has changed, and returns the new ones. */
  private Map<String, Long> changes(int tag, Map<String, Long> written, Map<String, Long> now) {
    for (Map.Entry<String, Long> region : now.entrySet()) {
      if (!region.getValue().equals(written.get(region.getKey()))) {
        out.begin(tag);
        values.name(region.getKey());
        out.number(region.getValue());
      }
    }
    return now;
  }

  void holders(FoundHolders found) {
    out.begin(LogFormat.SEARCH);
    out.number(found.timeNanos());
    values.texts(found.notes());
    for (Map.Entry<Long, String> prior : found.priorTypes().entrySet()) {
      out.begin(LogFormat.PRIOR_TYPE);
      out.number(prior.getKey());
      values.name(prior.getValue());
    }
    for (Map.Entry<Long, List<Holder>> site : found.bySite().entrySet()) {
      for (Holder holder : site.getValue()) {
        out.begin(holder.clearing() == null ? LogFormat.HOLDER : LogFormat.HOLDER_WITH_CUT);
        out.number(site.getKey());
        values.holder(holder);
      }
    }
    values.forgetIfLarge();
  }

  void checkpoint(LedgerState state) {
    new CheckpointEncoder(out, values).write(state);
    ledger.heaviest().forEach(values::heaviest);
  }

  void end() {
    out.begin(LogFormat.END);
  }

  @Override
  public void site(SiteKey key) {
    try {
      out.begin(LogFormat.SITE);
      values.site(key);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void sample(
      long siteId, long sizeBytes, double chance, long intervalBytes, boolean followed) {
    try {
      out.begin(followed ? LogFormat.BIRTH : LogFormat.COUNT);
      values.sample(siteId, sizeBytes, chance, intervalBytes);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void lost(long siteId, Tally tally) {
    try {
      out.begin(LogFormat.LOST);
      out.number(siteId);
      values.tally(tally);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void evicted(List<Ledger.Fold> folds) {
    try {
      out.begin(LogFormat.EVICTED);
      out.number(folds.size());
      for (Ledger.Fold fold : folds) {
        out.number(fold.site().id());
        out.number(fold.into().id());
      }
      values.forgetIfLarge();
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void dates(Dates dates) {
    try {
      ages.dates(dates);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void old(long sampleId, boolean promoted) {
    try {
      out.begin(LogFormat.OLD);
      values.sampleId(sampleId);
      out.flag(promoted);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void survival(long sampleId) {
    try {
      out.begin(LogFormat.SURVIVAL);
      values.sampleId(sampleId);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void death(long sampleId) {
    try {
      out.begin(LogFormat.DEATH);
      values.sampleId(sampleId);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void reweigh(long sampleId, double chance) {
    try {
      out.begin(LogFormat.REWEIGH);
      values.sampleId(sampleId);
      out.real(chance);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void abandon(long sampleId, double thinnedBytes) {
    try {
      out.begin(LogFormat.ABANDON);
      values.sampleId(sampleId);
      out.real(thinnedBytes);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void collected(
      long timeNanos,
      int count,
      boolean showsLiveness,
      @Nullable String label,
      HeapUse use,
      Resident resident) {
    try {
      values.heapUse(use);
      values.resident(resident);
      out.begin(LogFormat.COLLECTED);
      out.number(timeNanos);
      out.number(count);
      out.flag(showsLiveness);
      values.label(label);
      urgent |= label != null || use.is(HeapUse.Fullness.NEARLY_FULL);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void heaviest(String region, List<HeavyEntry> entries) {
    try {
      values.heaviest(region, entries);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }

  @Override
  public void measured(Measurement measurement) {
    try {
      out.begin(LogFormat.MEASURED);
      values.measurement(measurement);
    } catch (RuntimeException | OutOfMemoryError e) {
      detach();
    }
  }
}
