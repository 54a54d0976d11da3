package dev.statmem.sampler.host.gc;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * One concurrent cycle of G1's, on request. G1 starts one whenever no collection has come within
 * its periodic interval, which it looks at once a second while that is off.
 */
public final class G1Cycle implements NotificationListener {
  private static final long BEGIN_NANOS = 2_500_000_000L;
  private static final long POLL_NANOS = 5_000_000;

  /** The notice of a small heap's cycle can come after its end. */
  private static final long NOTICE_NANOS = 100_000_000;

  private final CollectionWatch watch;
  private final long pausesBefore;
  private final long wholeBefore;

  // The JVM's notification thread reads the first, and writes the second.
  private volatile @Nullable BorrowedFlag interval;
  private volatile long beganNanos;

  public G1Cycle(CollectionWatch watch) {
    this.watch = watch;
    pausesBefore = watch.g1PauseCount();
    wholeBefore = watch.wholeCount();
  }

  /** Waits for the cycle's end, or for that of another collection of the whole heap. */
  public Forced run(BooleanSupplier goOn) {
    NotificationEmitter young = youngBean();
    young.addNotificationListener(this, null, null);
    try {
      try (BorrowedFlag asking = new BorrowedFlag("G1PeriodicGCInterval", "1")) {
        interval = asking;
        await(BEGIN_NANOS, () -> hasBegun() || hasEnded() || !goOn.getAsBoolean());
      }
      await(NOTICE_NANOS, this::hasBegun);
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

  /** Only this tells the pause that begins our cycle from an ordinary young one. */
  @Override
  public void handleNotification(Notification notice, @Nullable Object handback) {
    if (notice.getUserData() instanceof CompositeData collection
        && "G1 Periodic Collection".equals(collection.get("gcCause"))) {
      BorrowedFlag asking = interval;
      if (asking != null) {
        asking.close();
      }
      beganNanos = hasBegun() ? beganNanos : System.nanoTime() | 1;
    }
  }

  public boolean hasBegun() {
    return beganNanos != 0;
  }

  public boolean hasEnded() {
    return watch.g1PauseCount() >= pausesBefore + CollectionWatch.PAUSES_PER_G1_CYCLE
        || watch.wholeCount() > wholeBefore;
  }

  /** Returns the time since our cycle began, or 0 if it has not. */
  public long nanosSinceBegin() {
    return hasBegun() ? System.nanoTime() - beganNanos : 0;
  }

  private static void await(long nanos, BooleanSupplier done) {
    long startNanos = System.nanoTime();
    while (System.nanoTime() - startNanos < nanos && !done.getAsBoolean()) {
      // Someone may interrupt every thread, and then parking would spin.
      Thread.interrupted();
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private static NotificationEmitter youngBean() {
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (bean.getName().equals("G1 Young Generation")) {
        return (NotificationEmitter) bean;
      }
    }
    throw new IllegalStateException("G1 has no bean for its young collections.");
  }
}
