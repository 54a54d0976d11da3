package dev.statmem.ledger.log;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes the model's values from one file, and remembers the names and frames that it defines. */
final class ValueDecoder {
  private final RecordInput in;
  private final List<String> names = new ArrayList<>();
  private final List<Frame> frames = new ArrayList<>();
  private long lastIntervalBytes;
  private long lastSampleId;
  private HeapUse nextHeapUse = HeapUse.UNKNOWN;
  private Resident nextResident = Resident.NONE;

  ValueDecoder(RecordInput in) {
    this.in = in;
  }

  void forget() {
    names.clear();
    frames.clear();
  }

  private List<Frame> stack() throws DamagedLogException {
    List<Frame> stack = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      stack.add(frame());
    }
    return List.copyOf(stack);
  }

  OutOfMemory outOfMemory() throws DamagedLogException {
    return new OutOfMemory(name(), in.flag(), in.size(), stack(), in.size());
  }

  SiteKey site() throws DamagedLogException {
    List<Frame> stack = stack();
    boolean truncated = in.flag();
    String type = name();
    List<String> regions = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      regions.add(name());
    }
    return new SiteKey(stack, truncated, type, List.copyOf(regions), optionalName());
  }

  /** Reads what follows a sample's site. */
  LiveSample sample(long id) throws DamagedLogException {
    int flags = in.index((LogFormat.HAS_INTERVAL | LogFormat.HAS_CHANCE) + 1);
    long sizeBytes = in.size();
    if ((flags & LogFormat.HAS_INTERVAL) != 0) {
      lastIntervalBytes = in.size();
    }
    double chance =
        (flags & LogFormat.HAS_CHANCE) != 0
            ? in.real()
            : LogFormat.usualChance(sizeBytes, lastIntervalBytes);
    return new LiveSample(id, sizeBytes, checked(chance), lastIntervalBytes);
  }

  double chance() throws DamagedLogException {
    return checked(in.real());
  }

  long sampleId() throws DamagedLogException {
    long zigzag = in.number();
    lastSampleId += (zigzag >>> 1) ^ -(zigzag & 1);
    return lastSampleId;
  }

  @Nullable String label() throws DamagedLogException {
    return in.flag() ? in.text() : null;
  }

  Tally tally() throws DamagedLogException {
    long samples = in.size();
    return samples == 0
        ? Tally.ZERO
        : new Tally(samples, in.real(), in.real(), in.real(), in.real(), in.real());
  }

  Usage usage() throws DamagedLogException {
    return new Usage(amount(), amount(), amount(), amount(), in.real());
  }

  List<HeavyEntry> heaviest(String region) throws DamagedLogException {
    List<HeavyEntry> entries = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      entries.add(
          new HeavyEntry(region, in.size(), in.size(), label(), tally(), in.size(), bySite()));
    }
    return entries;
  }

  private Map<Long, Tally> bySite() throws DamagedLogException {
    Map<Long, Tally> sites = new HashMap<>();
    for (int left = in.count(); left > 0; left--) {
      sites.put(in.size(), tally());
    }
    return Map.copyOf(sites);
  }

  Measurement measurement() throws DamagedLogException {
    return new Measurement(in.text(), in.size(), usage(), in.real());
  }

  /** Reads a health that has no notes yet. */
  Health health() throws DamagedLogException {
    return new HealthBuilder(engine(), name())
        .intervalBytes(in.number())
        .engineIntervalBytes(in.number())
        .regionIntervalBytes(numbers())
        .resourceIntervalBytes(numbers())
        .jvmAllocatedBytes(in.number())
        .liveTracking(in.flag())
        .liveBackedByCollection(in.flag())
        .biasAllowance(in.real())
        .counters(numbers())
        .build();
  }

  List<String> texts() throws DamagedLogException {
    List<String> texts = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      texts.add(in.text());
    }
    return texts;
  }

  void readHeapUse() throws DamagedLogException {
    nextHeapUse = new HeapUse(in.size(), in.size(), in.flag(), false, 0);
  }

  /** Reads what version 3 adds to that. */
  void readHeapCount() throws DamagedLogException {
    HeapUse use = nextHeapUse;
    nextHeapUse =
        new HeapUse(use.usedBytes(), use.limitBytes(), use.exhausted(), in.flag(), in.size());
  }

  /** Reads what version 3 adds to a health. */
  Health withFacts(Health health) throws DamagedLogException {
    String watch = name();
    HealthBuilder known = HealthBuilder.from(health).survivalKnown(in.flag());
    ForgottenBuffers forgotten = new ForgottenBuffers(in.size(), label());
    try {
      return known
          .watch(WatchState.valueOf(watch))
          .forgottenBuffers(forgotten.bytes() > 0 ? forgotten : null)
          .build();
    } catch (IllegalArgumentException e) {
      throw new DamagedLogException("the leak watch has an unknown state");
    }
  }

  /** Returns what was read for the point that has now come. */
  HeapUse takeHeapUse() {
    HeapUse use = nextHeapUse;
    nextHeapUse = HeapUse.UNKNOWN;
    return use;
  }

  void readResident() throws DamagedLogException {
    nextResident = new Resident(in.size(), in.size(), in.size(), in.size());
  }

  /** Reads what version 3 adds to that. */
  void readResidentParts() throws DamagedLogException {
    Resident first = nextResident;
    nextResident =
        new Resident(
            first.totalBytes(),
            first.fileBytes(),
            first.heapBytes(),
            first.codeBytes(),
            in.size(),
            in.size(),
            new Resident.Counts(in.size(), in.size(), in.size(), in.size()));
  }

  /** As {@link #takeHeapUse}. */
  Resident takeResident() {
    Resident resident = nextResident;
    nextResident = Resident.NONE;
    return resident;
  }

  Holder holder(boolean hasCut) throws DamagedLogException {
    List<String> path = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      path.add(name());
    }
    Holder holder = new Holder(List.copyOf(path), in.flag(), tally());
    return hasCut
        ? holder.with(new Cut(name(), tally(), tally(), texts(), in.integer(), in.real()))
        : holder;
  }

  private Engine engine() throws DamagedLogException {
    String name = name();
    for (Engine engine : Engine.values()) {
      if (engine.name().equals(name)) {
        return engine;
      }
    }
    throw new DamagedLogException("the engine is unknown");
  }

  private Amount amount() throws DamagedLogException {
    return new Amount(tally(), tally());
  }

  private Map<String, Long> numbers() throws DamagedLogException {
    Map<String, Long> byName = new HashMap<>();
    for (int left = in.count(); left > 0; left--) {
      byName.put(name(), in.number());
    }
    return byName;
  }

  private Frame frame() throws DamagedLogException {
    int reference = in.index(LogFormat.FIRST_REFERENCE + frames.size());
    if (reference >= LogFormat.FIRST_REFERENCE) {
      return frames.get(reference - LogFormat.FIRST_REFERENCE);
    }
    if (reference == LogFormat.NULL_REFERENCE) {
      throw new DamagedLogException("a frame is missing");
    }
    Frame frame = Frame.of(name(), name(), optionalName(), in.integer());
    frames.add(frame);
    return frame;
  }

  String name() throws DamagedLogException {
    String name = optionalName();
    if (name == null) {
      throw new DamagedLogException("a name is missing");
    }
    return name;
  }

  private @Nullable String optionalName() throws DamagedLogException {
    int reference = in.index(LogFormat.FIRST_REFERENCE + names.size());
    if (reference == LogFormat.NEW_REFERENCE) {
      String name = in.text();
      names.add(name);
      return name;
    }
    return reference == LogFormat.NULL_REFERENCE
        ? null
        : names.get(reference - LogFormat.FIRST_REFERENCE);
  }

  private static double checked(double chance) throws DamagedLogException {
    if (!(chance > 0 && chance <= 1)) {
      throw new DamagedLogException("a sample's chance is " + chance);
    }
    return chance;
  }
}
