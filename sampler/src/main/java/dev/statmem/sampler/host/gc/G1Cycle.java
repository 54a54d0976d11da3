package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.engine.OwnThread;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.BooleanSupplier;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * One concurrent cycle of G1's, on request. G1 makes a periodic pause whenever no collection has
 * come within that interval and no cycle is under way, and looks once a second while the interval
 * is 0. The pause begins a cycle, unless the last one's mixed collections are still due. Nothing
 * tells which it was, so the request is withdrawn after each pause, and made again until a cycle
 * has come.
 */
public final class G1Cycle implements NotificationListener {
  /** How often G1 looks at the interval while that is 0. Otherwise it looks once an interval. */
  public static final long LOOK_MILLIS = 1_000;

  private static final long ASK_NANOS = 1_500_000_000;
  private static final long POLL_NANOS = 5_000_000;

  /** A small heap's cycle is over by then, and the notice of its pause has come. */
  private static final long SETTLE_NANOS = 100_000_000;

  private final CollectionWatch watch;
  private final long pausesBefore;
  private final long wholeBefore;

  // The JVM's notification thread reads the first, and writes the others.
  private volatile @Nullable BorrowedFlag request;
  private volatile long beganNanos;
  private volatile boolean answered;
  private volatile long noticedCount;

  public G1Cycle(CollectionWatch watch) {
    this.watch = watch;
    pausesBefore = watch.g1PauseCount();
    wholeBefore = watch.wholeCount();
  }

  /** Waits for the cycle's end, or for that of another collection of the whole heap. */
  public Forced run(EpochCut cut, BooleanSupplier goOn) {
    GarbageCollectorMXBean bean = youngBean();
    long youngBefore = bean.getCollectionCount();
    BooleanSupplier marked =
        () -> {
          // The wait may take a second, in which a growing array is replaced by a new one. A pause
          // whose notice has not come yet may have been ours.
          cut.moveIf(
              () ->
                  Math.max(youngBefore, noticedCount) == bean.getCollectionCount() && !hasBegun());
          return hasEnded(1) || !goOn.getAsBoolean();
        };
    NotificationEmitter young = (NotificationEmitter) bean;
    young.addNotificationListener(this, null, null);
    try {
      // The longer interval leaves time to withdraw, but a program may collect more often than
      // that.
      ask("10", marked);
      if (!hasBegun()) {
        ask("1", marked);
      }
      while (hasBegun() && !marked.getAsBoolean()) {
        ask("10", marked);
      }
      await(SETTLE_NANOS, this::hasBegun);
    } finally {
      try {
        young.removeNotificationListener(this);
      } catch (ListenerNotFoundException e) {
        // Only we could have removed it.
      }
    }
    await(hasBegun() ? Long.MAX_VALUE : 0, () -> hasEnded() || !goOn.getAsBoolean());
    return hasBegun() && hasEnded() ? Forced.WHOLE_HEAP : Forced.NOTHING;
  }

  private void ask(String intervalMillis, BooleanSupplier marked) {
    answered = false;
    if (!marked.getAsBoolean()) {
      try (BorrowedFlag interval = new BorrowedFlag("G1PeriodicGCInterval", intervalMillis)) {
        request = interval;
        await(ASK_NANOS, () -> answered || marked.getAsBoolean());
      }
      await(answered ? SETTLE_NANOS : 0, marked);
    }
  }

  /** Only this tells a periodic pause from an ordinary young one. */
  @Override
  public void handleNotification(Notification notice, @Nullable Object handback) {
    CompositeData collection = (CompositeData) notice.getUserData();
    if ("G1 Periodic Collection".equals(collection.get("gcCause"))) {
      BorrowedFlag interval = request;
      if (interval != null) {
        interval.close();
      }
      beganNanos = hasBegun() ? beganNanos : System.nanoTime() | 1;
      answered = true;
    }
    noticedCount = (Long) ((CompositeData) collection.get("gcInfo")).get("id");
  }

  /** Returns whether there has been a periodic pause. Any cycle that ends later began after it. */
  public boolean hasBegun() {
    return beganNanos != 0;
  }

  public boolean hasEnded() {
    return hasEnded(CollectionWatch.PAUSES_PER_G1_CYCLE);
  }

  private boolean hasEnded(int pauses) {
    return watch.g1PauseCount() >= pausesBefore + pauses || watch.wholeCount() > wholeBefore;
  }

  /** Returns the time since that pause, or 0. */
  public long nanosSinceBegin() {
    return hasBegun() ? System.nanoTime() - beganNanos : 0;
  }

  private static void await(long nanos, BooleanSupplier done) {
    long startNanos = System.nanoTime();
    while (System.nanoTime() - startNanos < nanos && !done.getAsBoolean()) {
      OwnThread.rest(POLL_NANOS);
    }
  }

  private static GarbageCollectorMXBean youngBean() {
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (bean.getName().equals("G1 Young Generation")) {
        return bean;
      }
    }
    throw new IllegalStateException("G1 has no bean for its young collections.");
  }
}
