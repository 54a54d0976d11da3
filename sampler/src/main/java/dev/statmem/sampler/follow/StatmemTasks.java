package dev.statmem.sampler.follow;

import dev.statmem.internal.spi.Release;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The template of {@code java.lang.StatmemTasks}, which the woven code calls. The copy can't name
 * our classes, so it passes each event on as a number, with a second one in its upper half.
 */
public final class StatmemTasks {
  /** The copy lasts as long as the JVM, so a later sampler checks whose it is. */
  public static final String RELEASE = Release.VERSION;

  static final int QUEUED = 0;
  static final int SCHEDULED = 1;
  static final int REJECTED = 2;
  static final int REMOVED = 3;
  static final int WORKER_BEGINS = 4;
  static final int POOL_TASK_BEGINS = 5;
  static final int POOL_TASK_ENDS = 6;
  static final int FORKED = 7;
  static final int CALLED = 8;
  static final int FORK_BEGINS = 9;
  static final int STAGE_ADDED = 10;
  static final int STAGE_BEGINS = 11;
  static final int STAGE_ENDS = 12;
  static final int THREAD_STARTS = 13;
  static final int TASK_THREAD_STARTS = 14;
  static final int THREAD_BEGINS = 15;
  static final int SUSPENDS = 16;
  static final int RESUMES = 17;
  static final int ENDS = 18;

  /** Null while no sampler follows work. Samplers write it under this class's lock. */
  public static volatile @Nullable ObjLongConsumer<Object> follower;

  private StatmemTasks() {}

  /** Never throws, but for an overflow of the stack by this call itself. */
  public static void tell(@Nullable Object subject, int detail, int event) {
    ObjLongConsumer<Object> current = follower;
    try {
      if (current != null && subject != null) {
        current.accept(subject, (long) detail << 32 | event);
      }
    } catch (StackOverflowError noRoomToCountIt) {
      // The task goes without its regions.
    }
  }

  /** Returns the subject if it is to be told of. */
  public static @Nullable Object onlyIf(boolean told, Object subject) {
    return told ? subject : null;
  }

  /** Returns a task unless it is periodic. */
  public static @Nullable Object onlyOnce(Object task, long period) {
    return period == 0 ? task : null;
  }

  /** Returns a task unless its pool is the one that runs virtual threads, which have regions. */
  public static @Nullable Object onlyWork(Object task, Object threadFactory) {
    return follower == null || threadFactory.getClass().getName().startsWith("java.lang.Virtual")
        ? null
        : task;
  }
}
