package dev.statmem.ledger.log;

import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes the model's values for one file, in which each name and frame is spelt out once. */
final class ValueEncoder {
  private static final int MAX_KNOWN = 1 << 15;

  private final RecordBuffer out;

  // Evicted sites leave theirs here, until forgetIfLarge.
  private final Map<String, Integer> names = new HashMap<>();
  private final Map<Frame, Integer> frames = new HashMap<>();

  private long lastIntervalBytes;
  private long lastSampleId;

  ValueEncoder(RecordBuffer out) {
    this.out = out;
  }

  /** Starts the names and frames afresh if there are many. It comes between two events. */
  void forgetIfLarge() {
    if (names.size() + frames.size() > MAX_KNOWN) {
      out.begin(LogFormat.FORGET);
      names.clear();
      frames.clear();
    }
  }

  private void stack(List<Frame> stack) {
    out.number(stack.size());
    for (Frame frame : stack) {
      if (isNew(frames, frame)) {
        name(frame.className());
        name(frame.methodName());
        name(frame.fileName());
        out.number(frame.lineNumber());
      }
    }
  }

  void outOfMemory(OutOfMemory error) {
    out.begin(LogFormat.OUT_OF_MEMORY);
    name(error.message());
    out.flag(error.ofHeap());
    out.number(error.sizeBytes());
    stack(error.stack());
    out.number(error.timeNanos());
  }

  void site(SiteKey key) {
    stack(key.stack());
    out.flag(key.truncated());
    name(key.type());
    out.number(key.regions().size());
    for (String region : key.regions()) {
      name(region);
    }
    name(key.resourceKind());
  }

  void sample(long siteId, long sizeBytes, double chance, long intervalBytes) {
    boolean newInterval = intervalBytes != lastIntervalBytes;
    boolean ownChance = chance != LogFormat.usualChance(sizeBytes, intervalBytes);
    out.number(siteId);
    out.number((newInterval ? LogFormat.HAS_INTERVAL : 0) | (ownChance ? LogFormat.HAS_CHANCE : 0));
    out.number(sizeBytes);
    if (newInterval) {
      out.number(intervalBytes);
      lastIntervalBytes = intervalBytes;
    }
    if (ownChance) {
      out.real(chance);
    }
  }

  /** Writes the step from the last id, zigzagged: a sweep meets samples nearly in order. */
  void sampleId(long id) {
    long step = id - lastSampleId;
    out.number(step << 1 ^ step >> 63);
    lastSampleId = id;
  }

  void label(@Nullable String label) {
    out.flag(label != null);
    if (label != null) {
      out.text(label);
    }
  }

  void texts(List<String> texts) {
    out.number(texts.size());
    for (String text : texts) {
      out.text(text);
    }
  }

  /** Writes a whole event, which speaks of the next point, unless there is nothing to say. */
  void heapUse(HeapUse use) {
    if (use.limitBytes() > 0) {
      out.begin(LogFormat.HEAP_USE);
      out.number(use.usedBytes());
      out.number(use.limitBytes());
      out.flag(use.exhausted());
      out.begin(LogFormat.HEAP_COUNT);
      out.flag(use.exact());
      out.number(use.pausedNanos());
    }
  }

  void resident(Resident resident) {
    if (resident.wasRead()) {
      out.begin(LogFormat.RESIDENT);
      out.number(resident.totalBytes());
      out.number(resident.fileBytes());
      out.number(resident.heapBytes());
      out.number(resident.codeBytes());
      out.begin(LogFormat.RESIDENT_PARTS);
      out.number(resident.stackBytes());
      out.number(resident.limitBytes());
      out.number(resident.counts().metaspaceBytes());
      out.number(resident.counts().metaspaceLimitBytes());
      out.number(resident.counts().threads());
      out.number(resident.counts().reservedStackBytes());
    }
  }

  void holder(Holder holder) {
    out.number(holder.path().size());
    for (String link : holder.path()) {
      name(link);
    }
    out.flag(holder.softlyHeld());
    tally(holder.live());
    Cut cut = holder.clearing();
    if (cut != null) {
      name(cut.link());
      tally(cut.freed());
      tally(cut.shared());
      texts(cut.sharers());
      out.number(cut.loaders());
      out.real(cut.intervalBytes());
    }
  }

  void tally(Tally tally) {
    out.number(tally.samples());
    if (tally.samples() != 0) {
      out.real(tally.bytes());
      out.real(tally.objects());
      out.real(tally.bytesVariance());
      out.real(tally.objectsVariance());
      out.real(tally.intervalMoment());
    }
  }

  void usage(Usage usage) {
    amount(usage.allocated());
    amount(usage.live());
    amount(usage.survived());
    amount(usage.shortLived());
    out.real(usage.thinnedBytes());
  }

  /** Writes a whole event. */
  void heaviest(String region, List<HeavyEntry> entries) {
    out.begin(LogFormat.HEAVIEST);
    name(region);
    out.number(entries.size());
    for (HeavyEntry entry : entries) {
      out.number(entry.startEpochMicros());
      out.number(entry.durationNanos());
      label(entry.label());
      tally(entry.allocated());
      out.number(entry.among());
      out.number(entry.bySite().size());
      for (Map.Entry<Long, Tally> site : entry.bySite().entrySet()) {
        out.number(site.getKey());
        tally(site.getValue());
      }
    }
  }

  void measurement(Measurement measurement) {
    out.text(measurement.name());
    out.number(measurement.timeNanos());
    usage(measurement.usage());
    out.real(measurement.resolutionBytes());
  }

  /** Writes all but the notes, and the total that the ledger supplies. */
  void health(Health health) {
    name(health.engine().name());
    name(health.jvm());
    out.number(health.intervalBytes());
    out.number(health.engineIntervalBytes());
    numbers(health.regionIntervalBytes());
    numbers(health.resourceIntervalBytes());
    out.number(health.jvmAllocatedBytes());
    out.flag(health.liveTracking());
    out.flag(health.liveBackedByCollection());
    out.real(health.biasAllowance());
    numbers(health.counters());
  }

  private void amount(Amount amount) {
    tally(amount.added());
    tally(amount.removed());
  }

  private void numbers(Map<String, Long> byName) {
    out.number(byName.size());
    for (Map.Entry<String, Long> entry : byName.entrySet()) {
      name(entry.getKey());
      out.number(entry.getValue());
    }
  }

  void name(@Nullable String name) {
    if (name == null) {
      out.number(LogFormat.NULL_REFERENCE);
    } else if (isNew(names, name)) {
      out.text(name);
    }
  }

  /** Writes a reference, and returns whether the value itself must follow. */
  private <T> boolean isNew(Map<T, Integer> known, T value) {
    Integer index = known.get(value);
    if (index == null) {
      known.put(value, known.size());
    }
    out.number(index == null ? LogFormat.NEW_REFERENCE : LogFormat.FIRST_REFERENCE + index);
    return index == null;
  }
}
