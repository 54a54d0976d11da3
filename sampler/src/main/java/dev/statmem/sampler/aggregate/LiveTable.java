package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.host.gc.HeapGauge;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.host.listen.Ticket;
import dev.statmem.sampler.intake.Capture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows samples until they die, within a cap on their number and one on the bytes they may pin.
 *
 * <p>Both caps are kept by duels: of two samples, one stays with a chance in proportion to the
 * bytes that it stands for, and then stands for both. That leaves every expected figure as it was.
 */
public final class LiveTable {
  private static final Comparator<Followed> LIGHTEST_FIRST =
      Comparator.comparingDouble(Followed::estimatedBytes);

  /** An array that is copied for more room grows by more than this. */
  private static final double OUTGROWN = 1.25;

  private final List<Followed> samples = new ArrayList<>();
  private final Ledger ledger;
  private final int maxSamples;
  private final BooleanSupplier exactMayPin;
  private final PinLimit pins;
  private final LongSupplier pinLimit;
  private final RandomGenerator random;
  private long pinnedBytes;
  private long pinLimitBytes;
  private long nextPinCheckBytes;
  private long largestPinBytes;
  private @Nullable Followed outgrower;
  private long added;
  private long sweptBefore;
  private long forcedBefore;
  private boolean thinnedForPins;
  private boolean thinnedExactSamples;
  private double forgottenBytes;
  private @Nullable Frame lastForgotten;

  /**
   * @param exactMayPin whether new samples at interval 0 pin without limit for now
   */
  public LiveTable(Ledger ledger, int maxSamples, BooleanSupplier exactMayPin, HeapGauge gauge) {
    this(
        ledger,
        maxSamples,
        exactMayPin,
        PinLimit.ofThisJvm(),
        () -> PinLimit.limitBytes(gauge.usedOutsideEden()),
        new SplittableRandom());
  }

  LiveTable(
      Ledger ledger,
      int maxSamples,
      BooleanSupplier exactMayPin,
      PinLimit pins,
      LongSupplier pinLimit,
      RandomGenerator random) {
    this.exactMayPin = exactMayPin;
    this.ledger = ledger;
    this.maxSamples = maxSamples;
    this.pins = pins;
    this.pinLimit = pinLimit;
    this.random = random;
    this.pinLimitBytes = pinLimit.getAsLong();
  }

  void add(Capture capture, SiteRow site, @Nullable Ticket<?> tickets) {
    added++;
    if (maxSamples == 0) {
      ledger.count(site, capture.sizeBytes(), capture.chance(), capture.intervalBytes());
      Listeners.abandonment(tickets);
      return;
    }
    Followed sample =
        new Followed(
            capture,
            ledger.birth(site, capture.sizeBytes(), capture.chance(), capture.intervalBytes()));
    sample.tickets = tickets;
    sample.index = samples.size();
    samples.add(sample);
    capture.attach(sample);
    if (capture.isDead()) {
      bury(sample);
      return;
    }
    long pinned = capture.referentBytes() == 0 ? 0 : pins.pinnedBytes(capture.referentBytes());
    if (pinned > 0 && !(capture.intervalBytes() == 0 && exactMayPin.getAsBoolean())) {
      sample.pinnedBytes = pinned;
      pinnedBytes += sample.pinnedBytes;
      outgrower = largestPinBytes > 0 && pinned > OUTGROWN * largestPinBytes ? sample : outgrower;
      largestPinBytes = Math.max(largestPinBytes, pinned);
    }
    if (samples.size() > maxSamples) {
      makeRoom();
    }
    if (pinnedBytes > Math.max(pinLimitBytes, nextPinCheckBytes)) {
      unpin();
    }
  }

  void release(Capture capture) {
    if (capture.attachment() instanceof Followed sample) {
      bury(sample);
    }
  }

  void buryDead() {
    // Backwards, since a removal moves the last sample into the gap.
    for (int i = samples.size() - 1; i >= 0; i--) {
      if (samples.get(i).capture.isDead()) {
        bury(samples.get(i));
      }
    }
  }

  /**
   * Counts survivals, after {@link #buryDead}. See {@link Horizons.Horizon} for the two epochs. A
   * sample that pins is kept by our own doing, so only the second tells anything about it.
   */
  void noteSurvivors(long anyBefore, long wholeBefore) {
    for (Followed sample : samples) {
      boolean kept = sample.pinnedBytes > 0;
      if (!sample.entry.survived() && sample.capture.epoch() < (kept ? wholeBefore : anyBefore)) {
        pinnedBytes -= sample.pinnedBytes;
        sample.pinnedBytes = 0;
        ledger.survival(sample.entry);
        Listeners.survival(sample.tickets);
      }
    }
    sweptBefore = Math.max(sweptBefore, anyBefore);
    pinLimitBytes = pinLimit.getAsLong();
    nextPinCheckBytes = 0;
  }

  /** Returns the epoch up to which survivals have been counted. */
  long sweptBefore() {
    return sweptBefore;
  }

  /** Returns how many samples it has ever been given. */
  long added() {
    return added;
  }

  List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (thinnedForPins || thinnedExactSamples) {
      notes.add(
          "A cap has thinned the followed samples "
              + (thinnedForPins ? "of large objects" : "that were taken at interval 0")
              + ", so the live figures of their sites are estimates, even where every object was sampled.");
    }
    return notes;
  }

  @Nullable ForgottenBuffers forgottenBuffers() {
    return forgottenBytes >= 1
        ? new ForgottenBuffers((long) forgottenBytes, Objects.toString(lastForgotten, null))
        : null;
  }

  List<Followed> samples() {
    return Collections.unmodifiableList(samples);
  }

  List<Followed> samples(LiveScope scope) {
    return samples.stream().filter(sample -> counts(sample, scope)).toList();
  }

  /** Returns the ledger's entries of those samples, by rising id. */
  List<Entry> entries(LiveScope scope) {
    return samples(scope).stream()
        .map(sample -> sample.entry)
        .sorted(Comparator.comparingLong(Entry::id))
        .toList();
  }

  private boolean counts(Followed sample, LiveScope scope) {
    return !sample.capture.mayBeGarbage()
        || switch (scope) {
          case NOT_YET_COLLECTED -> true;
          // A large object that no collection has judged is at least still in the heap.
          case AS_OF_LAST_COLLECTION ->
              sample.entry.survived() || sample.capture.epoch() < sweptBefore;
          case AFTER_FORCED_COLLECTION ->
              sample.entry.survived() && sample.capture.epoch() < forcedBefore;
        };
  }

  /** Notes the epoch that began just before the collection that was last forced. */
  void setForcedBefore(long cut) {
    forcedBefore = cut;
  }

  /** Returns the heap's samples or the others, each weighed by the chance that it is live. */
  Tally likelyLive(boolean onHeap) {
    TallyBuilder likely = new TallyBuilder();
    for (Followed sample : samples) {
      Entry entry = sample.entry;
      if (entry.site().isHeap() == onHeap) {
        double chance = entry.survived() ? 1 : entry.site().survivalChance();
        likely.addWeighted(entry.sizeBytes(), chance / entry.chance(), 0, 0);
      }
    }
    return likely.build();
  }

  /**
   * Returns the heap that samples take which our weak references may have kept from being freed.
   */
  long pinnedBytes() {
    return pinnedBytes;
  }

  void withdraw(Mailbox<?> mailbox) {
    for (Followed sample : samples) {
      sample.tickets = Listeners.withdraw(sample.tickets, mailbox);
    }
  }

  /**
   * Thins the kind with the most samples, so that bytes of heap never compete with file handles.
   */
  private void makeRoom() {
    List<Followed> crowded =
        largest(group(samples, sample -> sample.capture.channel().id()), sample -> 1);
    duelLightest(crowded.size() > 1 ? crowded : new ArrayList<>(samples));
  }

  /**
   * Thins the sites that pin most. A site keeps its last few, unless they pin far too much. Those
   * may fill the limit by themselves, so half of it is always left to the other sites.
   *
   * <p>The last sample to outgrow all before it is in no duel. It may be a buffer that is about to
   * fill the heap, and a run has few such samples, so they can't pin for long.
   */
  private void unpin() {
    List<Followed> pinning =
        samples.stream().filter(sample -> sample.pinnedBytes > 0 && sample != outgrower).toList();
    List<List<Followed>> sites = group(pinning, sample -> sample.entry.site().id());
    List<Followed> spared = new ArrayList<>();
    long sparedBytes = pinnedBytes - sum(pinning, sample -> sample.pinnedBytes);
    while (pinnedBytes > pinLimitBytes - pinLimitBytes / 8) {
      for (List<Followed> site : sites) {
        if (site.size() <= pins.samplesSpared()) {
          spared.addAll(site);
          sparedBytes += sum(site, sample -> sample.pinnedBytes);
        }
      }
      sites.removeIf(site -> site.size() <= pins.samplesSpared());
      if (pinnedBytes - sparedBytes <= pinLimitBytes / 2) {
        break;
      }
      duelLightest(largest(sites, sample -> sample.pinnedBytes));
    }
    while (pinnedBytes > 2 * pinLimitBytes && spared.size() > 1) {
      duelLightest(spared);
    }
    nextPinCheckBytes = pinnedBytes + pinLimitBytes / 8;
  }

  /** Pairs off the lighter half of a group of two or more, and takes the losers out of it. */
  private void duelLightest(List<Followed> group) {
    // Neighbours by site first, so that most duels leave the site's total as it was.
    group.sort(LIGHTEST_FIRST);
    List<Followed> lighter = group.subList(0, Math.max(2, group.size() / 4 * 2));
    lighter.sort(
        Comparator.<Followed>comparingLong(sample -> sample.entry.site().id())
            .thenComparing(LIGHTEST_FIRST));
    for (int i = 0; i < lighter.size(); i += 2) {
      duel(lighter.get(i), lighter.get(i + 1));
    }
    group.removeIf(sample -> sample.capture.attachment() == null);
  }

  private void duel(Followed one, Followed other) {
    double bothBytes = one.estimatedBytes() + other.estimatedBytes();
    boolean oneStays = random.nextDouble() * bothBytes < one.estimatedBytes();
    Followed winner = oneStays ? one : other;
    Followed loser = oneStays ? other : one;
    ledger.reweigh(winner.entry, winner.entry.chance() * winner.estimatedBytes() / bothBytes);
    thinnedExactSamples |= one.capture.intervalBytes() == 0 || other.capture.intervalBytes() == 0;
    thinnedForPins |= winner.pinnedBytes > 0;
    remove(loser);
    ledger.abandon(loser.entry, bothBytes);
    Listeners.abandonment(loser.tickets);
  }

  private void bury(Followed sample) {
    if (sample.capture.wasForgotten()) {
      List<Frame> stack = sample.entry.site().key().stack();
      forgottenBytes += sample.estimatedBytes();
      lastForgotten = stack.isEmpty() ? null : stack.get(0);
    }
    remove(sample);
    ledger.death(sample.entry);
    Listeners.death(sample.tickets);
  }

  private void remove(Followed sample) {
    Followed last = samples.remove(samples.size() - 1);
    if (last != sample) {
      last.index = sample.index;
      samples.set(last.index, last);
    }
    sample.capture.attach(null);
    sample.capture.unfollow();
    pinnedBytes -= sample.pinnedBytes;
  }

  private static List<List<Followed>> group(List<Followed> samples, ToLongFunction<Followed> key) {
    Long2ObjectHashMap<List<Followed>> groups = new Long2ObjectHashMap<>();
    for (Followed sample : samples) {
      groups.computeIfAbsent(key.applyAsLong(sample), unused -> new ArrayList<>()).add(sample);
    }
    return new ArrayList<>(groups.values());
  }

  private static List<Followed> largest(
      List<List<Followed>> groups, ToLongFunction<Followed> size) {
    List<Followed> largest = List.of();
    long largestSize = -1;
    for (List<Followed> group : groups) {
      long sum = sum(group, size);
      if (sum > largestSize) {
        largest = group;
        largestSize = sum;
      }
    }
    return largest;
  }

  private static long sum(List<Followed> group, ToLongFunction<Followed> size) {
    long sum = 0;
    for (Followed sample : group) {
      sum += size.applyAsLong(sample);
    }
    return sum;
  }
}
