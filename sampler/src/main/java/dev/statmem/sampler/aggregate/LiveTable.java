package dev.statmem.sampler.aggregate;

import dev.statmem.ledger.Ledger;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.host.listen.Ticket;
import dev.statmem.sampler.intake.Capture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Follows samples until they die, within a cap on their number and one on the bytes they may pin.
 *
 * <p>Both caps are kept by duels: of two samples, one stays with a chance in proportion to the
 * bytes that it stands for, and then stands for both. That leaves every expected figure as it was.
 */
final class LiveTable {
  private static final Comparator<Followed> LIGHTEST_FIRST =
      Comparator.comparingDouble(Followed::estimatedBytes);

  private final List<Followed> samples = new ArrayList<>();
  private final Ledger ledger;
  private final int maxSamples;
  private final PinLimit pins;
  private final LongSupplier pinLimit;
  private final RandomGenerator random;
  private long pinnedBytes;
  private long pinLimitBytes;
  private long nextPinCheckBytes;
  private boolean thinnedForPins;
  private boolean pinsExactSamples;

  LiveTable(
      Ledger ledger, int maxSamples, PinLimit pins, LongSupplier pinLimit, RandomGenerator random) {
    this.ledger = ledger;
    this.maxSamples = maxSamples;
    this.pins = pins;
    this.pinLimit = pinLimit;
    this.random = random;
    this.pinLimitBytes = pinLimit.getAsLong();
  }

  void add(Capture capture, int siteId, @Nullable Ticket<?> tickets) {
    if (maxSamples == 0) {
      ledger.count(siteId, capture.sizeBytes(), capture.chance(), capture.intervalBytes());
      Listeners.abandonment(tickets);
      return;
    }
    Followed sample =
        new Followed(
            capture,
            ledger.birth(siteId, capture.sizeBytes(), capture.chance(), capture.intervalBytes()));
    sample.tickets = tickets;
    sample.index = samples.size();
    samples.add(sample);
    capture.attach(sample);
    if (capture.isDead()) {
      bury(sample);
      return;
    }
    if (capture.channel().resourceKind() == null
        && !(pinsExactSamples && capture.intervalBytes() == 0)) {
      sample.pinnedBytes = pins.pinnedBytes(capture.sizeBytes());
      pinnedBytes += sample.pinnedBytes;
    }
    if (samples.size() > maxSamples) {
      makeRoom();
    }
    if (pinnedBytes > Math.max(pinLimitBytes, nextPinCheckBytes)) {
      unpin();
    }
  }

  /** Lets new samples taken at interval 0 pin without limit, so that they stay exact. */
  void setPinsExactSamples(boolean pins) {
    pinsExactSamples = pins;
  }

  void release(Capture capture) {
    if (capture.attachment() instanceof Followed sample) {
      bury(sample);
    }
  }

  /** Counts deaths, and the survival of samples from epochs that a collection has ended. */
  void sweep(long collectedBeforeEpoch, boolean showsLiveness) {
    // Backwards, since a removal moves the last sample into the gap.
    for (int i = samples.size() - 1; i >= 0; i--) {
      Followed sample = samples.get(i);
      if (sample.capture.isDead()) {
        bury(sample);
      } else if (!sample.entry.survived()
          && sample.capture.epoch() < collectedBeforeEpoch
          && (showsLiveness || sample.pinnedBytes == 0)) {
        pinnedBytes -= sample.pinnedBytes;
        sample.pinnedBytes = 0;
        ledger.survival(sample.entry);
        Listeners.survival(sample.tickets);
      }
    }
    pinLimitBytes = pinLimit.getAsLong();
    nextPinCheckBytes = 0;
    thinnedForPins &= !showsLiveness;
  }

  /** Returns whether live figures count large objects that young collections may have freed. */
  boolean overstatesLargeObjects() {
    return thinnedForPins;
  }

  List<Followed> samples() {
    return Collections.unmodifiableList(samples);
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
   * Thins the sites that pin most. A site keeps its last sample, unless there are too many sites.
   */
  private void unpin() {
    List<Followed> pinning = samples.stream().filter(sample -> sample.pinnedBytes > 0).toList();
    List<List<Followed>> sites = group(pinning, sample -> sample.entry.siteId());
    while (pinnedBytes > pinLimitBytes - pinLimitBytes / 8) {
      sites.removeIf(site -> site.size() < 2);
      if (sites.isEmpty()) {
        break;
      }
      duelLightest(largest(sites, sample -> sample.pinnedBytes));
      thinnedForPins = true;
    }
    if (pinnedBytes > 2 * pinLimitBytes) {
      List<Followed> rest = new ArrayList<>(pinning);
      rest.removeIf(sample -> sample.capture.attachment() == null);
      while (pinnedBytes > 2 * pinLimitBytes && rest.size() > 1) {
        duelLightest(rest);
        thinnedForPins = true;
      }
    }
    nextPinCheckBytes = pinnedBytes + pinLimitBytes / 8;
  }

  /** Pairs off the lighter half of a group of two or more, and takes the losers out of it. */
  private void duelLightest(List<Followed> group) {
    // Neighbours by site first, so that most duels leave the site's total as it was.
    group.sort(LIGHTEST_FIRST);
    List<Followed> lighter = group.subList(0, Math.max(2, group.size() / 4 * 2));
    lighter.sort(
        Comparator.<Followed>comparingInt(sample -> sample.entry.siteId())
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
    remove(loser);
    ledger.abandon(loser.entry, bothBytes);
    Listeners.abandonment(loser.tickets);
  }

  private void bury(Followed sample) {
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

  private static List<List<Followed>> group(List<Followed> samples, ToIntFunction<Followed> key) {
    Int2ObjectHashMap<List<Followed>> groups = new Int2ObjectHashMap<>();
    for (Followed sample : samples) {
      groups.computeIfAbsent(key.applyAsInt(sample), unused -> new ArrayList<>()).add(sample);
    }
    return new ArrayList<>(groups.values());
  }

  private static List<Followed> largest(
      List<List<Followed>> groups, ToLongFunction<Followed> size) {
    List<Followed> largest = List.of();
    long largestSize = -1;
    for (List<Followed> group : groups) {
      long sum = 0;
      for (Followed sample : group) {
        sum += size.applyAsLong(sample);
      }
      if (sum > largestSize) {
        largest = group;
        largestSize = sum;
      }
    }
    return largest;
  }
}
