package dev.statmem.sampler.watch;

import dev.statmem.FullHeapListener;
import dev.statmem.Profile;
import dev.statmem.Subscription;
import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.WatchState;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import dev.statmem.internal.spi.VerdictListener;
import dev.statmem.ledger.verdict.Growth;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.ErrorWatch;
import dev.statmem.sampler.aggregate.HeapRoom;
import dev.statmem.sampler.aggregate.Outlook;
import dev.statmem.sampler.aggregate.RunClock;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.gc.BorrowedFlag;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.CpuTimes;
import dev.statmem.sampler.shim.Shortages;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/**
 * The thread that looks at the heap from time to time. A look makes a round if the JVM has given no
 * evidence lately, works out the verdict, and acts on it. With the watch off, the thread starts
 * only for a listener or a scrape, and neither collects nor searches unasked.
 */
public final class LeakWatch implements Runnable, AutoCloseable {
  /** The latest verdict, as the metrics give it. The growth is NaN if there is none. */
  public record Latest(Verdict.Kind kind, double growthBytesPerSecond) {}

  private static final long TICK_NANOS = 100_000_000;
  private static final long SCRAPE_GAP_NANOS = 1_000_000_000;
  private static final long CLOSE_MILLIS = 2_000;

  private final Function<SnapshotRequest, Profile> snapshots;
  private final Aggregator aggregator;
  private final Rounds rounds;
  private final HeapRoom room;
  private final ErrorWatch errors;
  private final IntervalControl control;
  private final RunClock clock;
  private final Counters counters;
  private final FullHeapListeners fullHeapListeners;
  private final List<VerdictListener> verdictListeners = new CopyOnWriteArrayList<>();
  private final OwnThread thread = OwnThread.create("statmem-watch", this);

  private volatile Latest latest = new Latest(Verdict.Kind.INCONCLUSIVE, Double.NaN);
  private volatile boolean scraped;
  private volatile Holders searches = Holders.IF_BRIEF;

  // These belong to the thread.
  private final Climb climb = new Climb();
  private long alarmsHeard;
  private long judgedNanos;
  private long errorNanos = -1;

  public LeakWatch(
      Function<SnapshotRequest, Profile> snapshots,
      Aggregator aggregator,
      Rounds rounds,
      HeapRoom room,
      ErrorWatch errors,
      IntervalControl control,
      RunClock clock,
      Counters counters) {
    this.snapshots = snapshots;
    this.aggregator = aggregator;
    this.rounds = rounds;
    this.room = room;
    this.errors = errors;
    this.control = control;
    this.clock = clock;
    this.counters = counters;
    fullHeapListeners = new FullHeapListeners(counters);
  }

  /** Starts the thread, unless it runs or has been closed. */
  public synchronized void start() {
    if (!thread.isClosed() && thread.getState() == Thread.State.NEW) {
      alarmsHeard = room.outlook().alarms();
      room.setWatcher(thread);
      thread.start();
    }
  }

  public synchronized Subscription whenHeapIsNearlyFull(
      boolean findHolders, FullHeapListener listener) {
    Objects.requireNonNull(listener, "listener is null; pass what should save the profile");
    Subscription added = thread.isClosed() ? null : fullHeapListeners.add(findHolders, listener);
    if (added == null) {
      throw new IllegalStateException(
          "Can't watch the heap: the sampler is closed, or has "
              + FullHeapListeners.MAX_LISTENERS
              + " such listeners. Start one, or close a subscription.");
    }
    start();
    return added;
  }

  /** Each {@code -javaagent} flag adds at most one. */
  public void whenVerdictChanges(VerdictListener listener) {
    verdictListeners.add(listener);
    start();
  }

  public void setSearches(Holders when) {
    searches = when;
  }

  /** Returns whether a leak's holders may be searched for though nobody has asked. */
  public boolean searchesUnasked() {
    return searches != Holders.NEVER && rounds.state() != WatchState.OFF;
  }

  /** Returns the latest verdict, and has it renewed for the next call if asked to. */
  public Latest latest(boolean renews) {
    if (renews) {
      scraped = true;
      start();
    }
    return latest;
  }

  @Override
  public void run() {
    Schedule schedule = new Schedule(Runtime.getRuntime().availableProcessors());
    News news = new News();
    while (!thread.isClosed()) {
      try {
        OwnThread.rest(TICK_NANOS);
        BorrowedFlag.returnOverdue();
        if (!thread.isClosed()) {
          tick(schedule, news);
        }
      } catch (Throwable failure) {
        counters.contain(failure);
      }
    }
  }

  private void tick(Schedule schedule, News news) {
    Outlook outlook = room.outlook();
    HeapUse use = outlook.use();
    long nowNanos = clock.timeNanos();
    long cpuNanos = rounds.cpuNanos();
    // Until the first collection, all garbage passes for live.
    double roomBytes =
        use.limitBytes() == 0 ? Double.POSITIVE_INFINITY : use.limitBytes() - use.usedBytes();
    long periodNanos = schedule.dueNanos(nowNanos, outlook.sampledBytes(), roomBytes, news.found());
    boolean climbs =
        climb.isDue(nowNanos, outlook.heapBytes(), outlook.peakBytes())
            && schedule.canSpare(nowNanos);
    OutOfMemory error = errors.latest();
    if (outlook.alarms() != alarmsHeard) {
      alarmsHeard = outlook.alarms();
      nearlyFull(news);
    } else if (error != null && !error.ofHeap() && error.timeNanos() != errorNanos) {
      errorNanos = error.timeNanos();
      tellOfError(news);
    } else if (periodNanos > 0 && control.isSampling()) {
      Outlook after = null;
      try {
        boolean fresh = !climbs && nowNanos - outlook.evidenceNanos() < periodNanos / 4;
        after = fresh ? null : climbs ? rounds.renewAtTop(outlook) : rounds.renew(outlook);
        judge(news);
      } finally {
        double foundBytes = (after != null ? after : outlook).sampledBytes();
        schedule.looked(nowNanos, rounds.cpuNanos() - cpuNanos, outlook.sampledBytes(), foundBytes);
        climb.looked(nowNanos, rounds.cpuNanos() - cpuNanos);
      }
    } else if (climbs && control.isSampling()) {
      Outlook after = rounds.renewAtTop(outlook);
      schedule.spent(rounds.cpuNanos() - cpuNanos);
      climb.looked(nowNanos, rounds.cpuNanos() - cpuNanos);
      climb.found(outlook.peakBytes(), (after != null ? after : outlook).peakBytes());
    } else if (scraped && nowNanos - judgedNanos > SCRAPE_GAP_NANOS && schedule.canPay(nowNanos)) {
      judge(news);
      schedule.spent(rounds.cpuNanos() - cpuNanos);
    }
  }

  private void judge(News news) {
    long cpuNanos = CpuTimes.currentThreadNanos();
    scraped = false;
    judgedNanos = clock.timeNanos();
    Shortages.borrowMetaspace();
    try {
      Profile profile = judged(Holders.NEVER, news);
      if (searchesUnasked() && news.takeSearch()) {
        // A copy takes seconds, in which the program may die.
        boolean told = searches != Holders.IF_BRIEF && tell(profile, news, news.isUntold());
        long outsideNanos = CpuTimes.outsideJavaNanos();
        long searchNanos = CpuTimes.currentThreadNanos();
        profile = judged(searches, news);
        if (searches == Holders.IF_BRIEF) {
          rounds.charge(Math.max(0, CpuTimes.outsideJavaNanos() - outsideNanos));
        } else {
          // The user has asked for it, so it is not taken from the rounds.
          cpuNanos += CpuTimes.currentThreadNanos() - searchNanos;
        }
        // An alarm's own profile comes next, and must not wait for a second write of this one.
        boolean rang = room.outlook().alarms() != alarmsHeard;
        tell(profile, news, (told && !rang) || news.isUntold());
      } else {
        tell(profile, news, news.isUntold());
      }
    } finally {
      Shortages.returnMetaspace();
      // As much again for the snapshot, and for what the listeners have others do.
      rounds.charge(2 * (CpuTimes.currentThreadNanos() - cpuNanos));
    }
  }

  private void tellOfError(News news) {
    Shortages.borrowMetaspace();
    try {
      tell(judged(Holders.NEVER, news), news, /* due= */ !verdictListeners.isEmpty());
    } finally {
      Shortages.returnMetaspace();
    }
  }

  /** Returns whether the listeners were told. */
  private boolean tell(Profile profile, News news, boolean due) {
    if (!due || thread.isClosed() || profile.health().failed()) {
      return false;
    }
    boolean nearlyFull = room.outlook().use().is(HeapUse.Fullness.NEARLY_FULL);
    boolean saved = true;
    for (VerdictListener listener : verdictListeners) {
      saved &= listener.onNews(profile, news.isConfirmed(), nearlyFull);
    }
    if (saved) {
      news.told();
    }
    return true;
  }

  private Profile judged(Holders holders, News news) {
    Profile profile = snapshots.apply(SnapshotRequest.of(Collect.LAST, holders));
    if (!profile.health().failed()) {
      Judgement judgement = new Judgement(profile);
      Growth growth = judgement.growth();
      latest =
          new Latest(
              judgement.verdict().kind(),
              growth == null ? Double.NaN : growth.heapBytesPerSecond());
      news.note(judgement, clock.timeNanos(), Runtime.getRuntime().maxMemory());
      room.setGrowing(judgement.secondsUntilFull().isPresent());
      if (growth != null && !growth.grows()) {
        aggregator.call(Tables::forgetStrongHolders);
      }
    }
    return profile;
  }

  /** The program may die at any moment, so those who need no search come first. */
  private void nearlyFull(News news) {
    fullHeapListeners.tell(false, () -> snapshots.apply(SnapshotRequest.AS_OF_LAST_COLLECTION));
    fullHeapListeners.tell(
        true,
        () -> {
          judged(Holders.NEVER, news);
          boolean leaks = news.isGrowing() && news.hasLasted(clock.timeNanos());
          return judged(leaks ? Holders.ALWAYS : Holders.IF_COPIED_OR_BRIEF, news);
        });
  }

  @Override
  public void close() {
    synchronized (this) {
      thread.close(0);
    }
    rounds.close();
    thread.close(CLOSE_MILLIS);
  }
}
