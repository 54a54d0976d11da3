package dev.statmem.sampler;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.statmem.Profile;
import dev.statmem.SamplerOptions;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.ErrorWatch;
import dev.statmem.sampler.aggregate.HeapRoom;
import dev.statmem.sampler.aggregate.HolderTargets;
import dev.statmem.sampler.aggregate.SearchResult;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.ProcessCopy;
import dev.statmem.sampler.holders.ProcessCopy.Unavailable;
import dev.statmem.sampler.holders.SearchBudget;
import dev.statmem.sampler.jvm.Switches;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a holder search within the user's budget, and adds what it finds to a snapshot. */
final class Searches {
  private final SamplerOptions options;
  private final Aggregator aggregator;
  private final Counters counters;
  private final HeapRoom room;
  private final ErrorWatch errors;
  private final boolean forks;

  Searches(
      SamplerOptions options,
      Aggregator aggregator,
      Counters counters,
      HeapRoom room,
      ErrorWatch errors) {
    this.options = options;
    this.aggregator = aggregator;
    this.counters = counters;
    this.room = room;
    this.errors = errors;
    forks = Switches.isOn("statmem.fork");
  }

  /** A copy's graph may take the room that there is, unless the user has lowered the budget. */
  ProcessCopy planCopy(long limitNanos, boolean givesWay) throws Unavailable {
    if (!forks) {
      throw new Unavailable("-Dstatmem.fork=false asks for that");
    }
    boolean lowered = options.holderMemoryBytes() < SamplerOptions.defaults().holderMemoryBytes();
    long alarms = room.outlook().alarms();
    OutOfMemory error = errors.latest();
    // On a busy machine a copy may take minutes, and the watch has to tell of these at once.
    BooleanSupplier urgent =
        () -> room.outlook().alarms() != alarms || !Objects.equals(errors.latest(), error);
    return ProcessCopy.plan(
        limitNanos,
        lowered ? options.holderMemoryBytes() : Long.MAX_VALUE,
        givesWay ? urgent : null);
  }

  long pauseNanos() {
    return NANOSECONDS.convert(options.holderPause());
  }

  /**
   * @param keeps whether later snapshots get the holders too
   */
  Profile inCopy(HolderTargets targets, ProcessCopy copy, boolean keeps) throws Unavailable {
    SearchBudget budget = new SearchBudget(pauseNanos(), copy, targets.heapObjects);
    Profile profile = search(targets, budget, copy, keeps, List.of());
    counters.increment(Counter.FORKED_SEARCHES);
    long searches = profile.health().count(Counter.FORKED_SEARCHES) + 1;
    return profile.withHealth(
        HealthBuilder.from(profile.health()).count(Counter.FORKED_SEARCHES, searches).build());
  }

  Profile inProcess(HolderTargets targets, long pauseNanos, boolean keeps, List<String> notes) {
    SearchBudget budget =
        new SearchBudget(pauseNanos, options.holderMemoryBytes(), targets.heapObjects);
    try {
      return search(targets, budget, null, keeps, notes);
    } catch (Unavailable e) {
      throw new IllegalStateException("Only a copy can be unavailable.", e);
    }
  }

  private Profile search(
      HolderTargets targets,
      SearchBudget budget,
      @Nullable ProcessCopy copy,
      boolean keeps,
      List<String> notes)
      throws Unavailable {
    SearchResult result;
    FoundHolders found;
    // Under onlyRegions, what no sample stands for was left out on purpose.
    HolderSearch.Samples samples = targets.samples(aggregator, options.onlyRegions().isEmpty());
    try (HolderSearch search = HolderSearch.run(samples, budget, copy)) {
      result = new SearchResult(targets, search, /* decidesLiveness= */ copy != null);
      found = result.holders(notes);
    }
    FoundHolders merged = aggregator.call(tables -> tables.takeHolders(found, keeps));
    return (merged != null ? merged : found).addTo(result.profile());
  }
}
