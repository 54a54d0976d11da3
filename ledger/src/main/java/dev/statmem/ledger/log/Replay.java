package dev.statmem.ledger.log;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.LedgerState;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Drives a ledger with the events of one file, as the aggregator did. It keeps no event. */
final class Replay {
  /** Stands in until the first health event, which a crash at the start may have cut off. */
  private static final Health UNKNOWN_HEALTH = new HealthBuilder(Engine.AUTO, "unknown").build();

  private final RecordInput in = new RecordInput();
  private final ValueDecoder values = new ValueDecoder(in);
  private final AgeDecoder ages = new AgeDecoder(in, values);
  private final Map<Long, Entry> followed = new HashMap<>();
  private final Map<String, Long> entries = new HashMap<>();
  private final Map<String, Long> unfollowed = new HashMap<>();
  private final Ledger ledger;
  private final int version;
  private @Nullable CheckpointDecoder checkpoint;
  private Health health = UNKNOWN_HEALTH;
  private List<String> notes = List.of();
  private List<String> ownPackages = List.of();
  private @Nullable FoundHolders holders;
  private @Nullable OutOfMemory outOfMemory;
  private boolean blank = true;
  private long timeNanos;
  private boolean ended;

  /** Starts from a file's first record. */
  Replay(byte[] start, int version) throws DamagedLogException {
    this.version = version;
    in.load(start);
    if (in.number() != LogFormat.START) {
      throw new DamagedLogException("the first event is not a start");
    }
    ledger = new Ledger(in.text(), in.size());
  }

  boolean ended() {
    return ended;
  }

  void apply(byte[] events) throws DamagedLogException {
    in.load(events);
    while (in.hasMore() && !ended) {
      int tag = in.integer();
      if (checkpoint == null) {
        event(tag);
      } else if (tag == LogFormat.CHECKPOINT_END) {
        restore(checkpoint.state(/* whole= */ true));
      } else {
        checkpoint.part(tag);
      }
    }
  }

  /** Returns the profile so far. */
  Profile profile() {
    Ledger current = ledger;
    if (checkpoint != null) {
      current = new Ledger(ledger.runId(), ledger.startEpochMillis());
      current.restore(checkpoint.state(/* whole= */ false));
    }
    Profile profile =
        current
            .snapshot(
                timeNanos,
                HealthBuilder.from(health)
                    .regionEntries(entries)
                    .unfollowedBytes(unfollowed)
                    .outOfMemory(outOfMemory)
                    .build()
                    .withNotes(notes))
            .withOwnPackages(ownPackages);
    FoundHolders found = holders;
    if (found == null) {
      return profile;
    }
    boolean collectedSince =
        profile.history().points().stream()
            .anyMatch(point -> !point.isTick() && point.timeNanos() > found.timeNanos());
    return (collectedSince ? found.withoutPriorHeap() : found).addToLater(profile);
  }

  private void event(int tag) throws DamagedLogException {
    switch (tag) {
      case LogFormat.END -> ended = true;
      case LogFormat.CLOCK -> timeNanos = in.size();
      case LogFormat.HEALTH -> health = values.health();
      case LogFormat.NOTES -> notes = values.texts();
      case LogFormat.ENTRIES -> entries.put(values.name(), in.size());
      case LogFormat.UNFOLLOWED -> unfollowed.put(values.name(), in.size());
      case LogFormat.OWN_PACKAGES -> ownPackages = values.texts();
      case LogFormat.HEAP_USE -> values.readHeapUse();
      case LogFormat.HEAP_COUNT -> values.readHeapCount();
      case LogFormat.OUT_OF_MEMORY -> outOfMemory = values.outOfMemory();
      case LogFormat.FACTS -> health = values.withFacts(health);
      case LogFormat.RESIDENT -> values.readResident();
      case LogFormat.RESIDENT_PARTS -> values.readResidentParts();
      case LogFormat.SEARCH ->
          holders = new FoundHolders(in.size(), new HashMap<>(), new HashMap<>(), values.texts());
      case LogFormat.HOLDER, LogFormat.HOLDER_WITH_CUT, LogFormat.PRIOR_TYPE -> found(tag);
      case LogFormat.CHECKPOINT -> {
        if (!blank) {
          throw new DamagedLogException("a checkpoint follows other events");
        }
        checkpoint = new CheckpointDecoder(in, values, version);
      }
      default -> {
        blank = false;
        ledgerEvent(tag);
      }
    }
  }

  private void ledgerEvent(int tag) throws DamagedLogException {
    switch (tag) {
      case LogFormat.SITE -> ledger.addSite(values.site());
      case LogFormat.EVICTED -> evict();
      case LogFormat.FORGET -> values.forget();
      case LogFormat.COUNT, LogFormat.BIRTH -> sample(tag == LogFormat.BIRTH);
      case LogFormat.LOST -> ledger.countLost(site(), values.tally());
      case LogFormat.SURVIVAL -> ledger.survival(entry());
      case LogFormat.DATES -> ledger.setDates(ages.dates());
      case LogFormat.OLD -> ledger.old(entry(), in.flag());
      case LogFormat.DEATH -> ledger.death(lastOf(entry()));
      case LogFormat.REWEIGH -> ledger.reweigh(entry(), values.chance());
      case LogFormat.ABANDON -> ledger.abandon(lastOf(entry()), in.real());
      case LogFormat.COLLECTED -> {
        timeNanos = in.size();
        ledger.collected(
            timeNanos,
            in.integer(),
            in.flag(),
            values.label(),
            values.takeHeapUse(),
            values.takeResident());
      }
      case LogFormat.HEAVIEST -> {
        String region = values.name();
        ledger.setHeaviest(region, values.heaviest(region));
      }
      case LogFormat.MEASURED -> ledger.measured(values.measurement());
      default -> throw new DamagedLogException("an event has the unknown tag " + tag);
    }
  }

  private void sample(boolean follow) throws DamagedLogException {
    SiteRow site = site();
    LiveSample sample = values.sample(/* id= */ 0);
    if (follow) {
      Entry entry = ledger.birth(site, sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      followed.put(entry.id(), entry);
    } else {
      ledger.count(site, sample.sizeBytes(), sample.chance(), sample.intervalBytes());
    }
  }

  /** Its site may have been evicted since the search. */
  private void found(int tag) throws DamagedLogException {
    if (holders == null) {
      throw new DamagedLogException("a holder belongs to no search");
    }
    long site = in.size();
    if (tag != LogFormat.PRIOR_TYPE) {
      Holder holder = values.holder(tag == LogFormat.HOLDER_WITH_CUT);
      holders.bySite().computeIfAbsent(site, id -> new ArrayList<>()).add(holder);
    } else if (site < FoundHolders.FIRST_PRIOR_ID || site > LogFormat.MAX_SITE_ID) {
      throw new DamagedLogException("a type from before sampling has the id " + site);
    } else {
      holders.priorTypes().put(site, values.name());
    }
  }

  private void evict() throws DamagedLogException {
    Map<SiteRow, Ledger.Fold> folds = new LinkedHashMap<>();
    for (int left = in.count(); left > 0; left--) {
      Ledger.Fold fold = new Ledger.Fold(site(), site());
      if (!fold.site().canFoldInto(fold.into()) || folds.put(fold.site(), fold) != null) {
        throw new DamagedLogException("site " + fold.site().id() + " can't be evicted");
      }
    }
    if (folds.isEmpty()) {
      throw new DamagedLogException("an eviction has no site");
    }
    ledger.evict(List.copyOf(folds.values()));
  }

  private SiteRow site() throws DamagedLogException {
    long id = in.number();
    SiteRow site = ledger.site(id);
    if (site == null) {
      throw new DamagedLogException("there is no site " + id);
    }
    return site;
  }

  private Entry entry() throws DamagedLogException {
    long id = values.sampleId();
    Entry entry = followed.get(id);
    if (entry == null) {
      throw new DamagedLogException("sample " + id + " is not live");
    }
    return entry;
  }

  private Entry lastOf(Entry entry) {
    followed.remove(entry.id());
    return entry;
  }

  private void restore(LedgerState state) {
    ledger.restore(state);
    for (Entry entry : ledger.entries()) {
      followed.put(entry.id(), entry);
    }
    checkpoint = null;
    blank = false;
  }
}
