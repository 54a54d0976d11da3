package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Pacer;
import dev.statmem.ledger.Dates;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.SiteTable;
import dev.statmem.ledger.naming.ClassNames;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.listen.Birth;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.host.listen.Ticket;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Origin;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.region.EntryContext;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.shim.WeakHandles;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each new sample its site, tells the listeners, and has it followed. */
public final class Admission {
  private final SiteTable sites;
  private final SiteCache cache;
  private final StackSites stacks;
  private final LiveTable live;
  private final HeaviestEntries heaviest;
  private final Unfollowed unfollowed;
  private final Listeners listeners;
  private final Recorder recorder;
  private final Counters counters;
  private final RunClock clock;
  private long changesAtPurge;

  public Admission(
      SiteTable sites,
      SiteCache cache,
      StackSites stacks,
      LiveTable live,
      HeaviestEntries heaviest,
      Unfollowed unfollowed,
      Listeners listeners,
      Recorder recorder,
      Counters counters,
      RunClock clock) {
    this.sites = sites;
    this.cache = cache;
    this.stacks = stacks;
    this.live = live;
    this.heaviest = heaviest;
    this.unfollowed = unfollowed;
    this.listeners = listeners;
    this.recorder = recorder;
    this.counters = counters;
    this.clock = clock;
  }

  /**
   * Loads and links what admitting needs. Later, a thread that waits for room in the queue could be
   * holding the lock of a class or of a jar.
   */
  static void rehearse() {
    ClassNames.family("Hidden1$$Lambda/0x1");
    ErrorWatch.rehearse();
    Ledger ledger = new Ledger("", 0);
    Dates.Stamp start = Dates.Stamp.START;
    ledger.setDates(new Dates(start, start, start, start, start));
    SiteTable sites = new SiteTable(ledger, 2);
    // The third site evicts one of two that both have to be weighed.
    for (Class<?> type : List.of(byte[].class, Object.class, Object.class, String.class)) {
      SiteRow row = sites.rowOf(SiteKeys.of(RawStack.capture(), type, List.of(), null));
      ledger.survival(ledger.birth(row, 1, 1, 0));
      ledger.death(ledger.birth(row, 1, 1, 0));
      new SiteCache(1).put(1, row);
    }
    if (Shim.isLoaded() && Jvm.stopsTheWorld()) {
      long handle = WeakHandles.create(ledger);
      WeakHandles.place(handle);
      WeakHandles.delete(handle);
    }
    Listeners.death(null);
    Objects.requireNonNull(Followed.class);
    HeaviestEntries.rehearse();
    ledger.collected(0, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
  }

  public Pacer setPacing(Pacer pacer, boolean on) {
    recorder.setPacing(pacer, on);
    return pacer;
  }

  void admit(Capture capture) {
    Origin origin = capture.takeOrigin();
    EntryContext entry = capture.takeEntry();
    SiteRow site;
    try {
      site = siteOf(capture, origin);
    } catch (Throwable failure) {
      counters.contain(failure);
      site = null;
    }
    if (site == null) {
      recorder.lose(capture);
      return;
    }
    if (site.key().truncated()) {
      counters.increment(Counter.TRUNCATED_STACKS);
    } else if (site.key().isOverflow()) {
      counters.increment(Counter.OVERFLOW_SAMPLES);
    }
    boolean heard = origin != null && !listeners.isEmpty();
    Ticket<?> tickets =
        heard ? announce(capture, Objects.requireNonNull(origin), site.key()) : null;
    if (site.isHeap() && !capture.hasReferent()) {
      // Nothing would ever tell of its death, as with a value object.
      sites.count(site, capture.sizeBytes(), capture.chance(), capture.intervalBytes());
      Listeners.abandonment(tickets);
    } else {
      live.add(capture, site, tickets);
    }
    if (site.isHeap() && site.key().regions().isEmpty()) {
      unfollowed.addOutside(capture.sizeBytes() / capture.chance());
    } else if (entry != null) {
      heaviest.add(entry, site, capture);
    }
  }

  /** Takes a sample that native code has picked, whose thread no listener can be told. */
  void admit(Capture capture, SiteKey key) {
    live.add(capture, sites.rowOf(key), null);
  }

  private @Nullable SiteRow siteOf(Capture capture, @Nullable Origin origin) {
    SiteRow site = capture.takeSite();
    RawStack stack = origin == null ? null : origin.stack();
    if (site == null && origin != null && stack != null) {
      site = named(stack, origin, capture.channel());
    }
    boolean walked = site != null;
    site = walked ? site : stacks.recognised(capture.stackKey());
    // The callback dropped its stack, but the old row still has the key.
    site = site != null && site.isEvicted() ? sites.rowOf(site.key()) : site;
    if (walked && site != null && origin != null && capture.stackKey() != 0) {
      stacks.walked(capture.stackKey(), site, origin.regions());
    }
    return site;
  }

  private SiteRow named(RawStack stack, Origin origin, Channel channel) {
    SiteRow site = cache.find(origin.siteHash());
    if (site == null) {
      site =
          sites.rowOf(
              SiteKeys.of(stack, origin.type(), origin.regions().names(), channel.resourceKind()));
      cache.put(origin.siteHash(), site);
    }
    return site;
  }

  private @Nullable Ticket<?> announce(Capture capture, Origin origin, SiteKey site) {
    return listeners.birth(
        new Birth(
            site,
            capture.sizeBytes(),
            capture.chance(),
            origin.thread(),
            Objects.requireNonNullElse(origin.threadName(), ""),
            clock.epochNanos(origin.nanoTime())));
  }

  /** Comes after all that was queued has been taken in. */
  void drained() {
    unfollowed.endRound();
  }

  HeaviestEntries heaviest() {
    return heaviest;
  }

  void countLost(Channel channel) {
    recorder.freeLeftovers();
    sites.countLost(channel.resourceKind(), channel.lost().read());
  }

  /** Makes callbacks bring the stacks of evicted sites again. */
  void purgeCache() {
    if (sites.changes() != changesAtPurge) {
      cache.purge();
      stacks.purge();
      changesAtPurge = sites.changes();
    }
  }

  long foldedSamples() {
    return sites.foldedSamples();
  }

  /** Returns false if there are too many listeners. */
  public boolean subscribe(Mailbox<?> mailbox) {
    boolean added = listeners.add(mailbox);
    recorder.setListening(!listeners.isEmpty());
    return added;
  }

  /** Abandons the listener's samples, and lets its thread end. */
  public void unsubscribe(Mailbox<?> mailbox) {
    try {
      live.withdraw(mailbox);
    } finally {
      listeners.remove(mailbox);
      recorder.setListening(!listeners.isEmpty());
    }
  }

  void wakeListeners() {
    listeners.flush();
  }

  void unsubscribeAll() {
    listeners.mailboxes().forEach(this::unsubscribe);
  }
}
