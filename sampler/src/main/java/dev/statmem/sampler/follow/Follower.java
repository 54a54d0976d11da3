package dev.statmem.sampler.follow;

import static dev.statmem.sampler.follow.StatmemTasks.CALLED;
import static dev.statmem.sampler.follow.StatmemTasks.FORKED;
import static dev.statmem.sampler.follow.StatmemTasks.FORK_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.POOL_TASK_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.POOL_TASK_ENDS;
import static dev.statmem.sampler.follow.StatmemTasks.QUEUED;
import static dev.statmem.sampler.follow.StatmemTasks.REJECTED;
import static dev.statmem.sampler.follow.StatmemTasks.REMOVED;
import static dev.statmem.sampler.follow.StatmemTasks.RESUMES;
import static dev.statmem.sampler.follow.StatmemTasks.SCHEDULED;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_ADDED;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.STAGE_ENDS;
import static dev.statmem.sampler.follow.StatmemTasks.SUSPENDS;
import static dev.statmem.sampler.follow.StatmemTasks.TASK_THREAD_STARTS;
import static dev.statmem.sampler.follow.StatmemTasks.THREAD_BEGINS;
import static dev.statmem.sampler.follow.StatmemTasks.THREAD_STARTS;
import static dev.statmem.sampler.follow.StatmemTasks.WORKER_BEGINS;

import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.region.HandOffs;
import dev.statmem.sampler.jvm.Threads;
import java.util.Set;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.function.ObjLongConsumer;

/** Says what each event of the woven code means for regions. It throws nothing. */
final class Follower implements ObjLongConsumer<Object> {
  // The ways in which a task waits, apart from the queue of a pool, which is that pool's hash.
  private static final int FORK_JOIN = 1;
  private static final int STAGE = 2;
  private static final int COROUTINE = 3;

  /** The workers of other pools. Like the JDK's, they serve all requests. */
  private static final Set<String> WORKERS =
      Set.of(
          "io.netty.util.concurrent.FastThreadLocalThread",
          "kotlinx.coroutines.scheduling.CoroutineScheduler$Worker",
          "org.apache.tomcat.util.threads.TaskThread");

  private final HandOffs handOffs;
  private final Counters counters;

  Follower(HandOffs handOffs, Counters counters) {
    this.handOffs = handOffs;
    this.counters = counters;
  }

  @Override
  public void accept(Object subject, long eventAndDetail) {
    int detail = (int) (eventAndDetail >> 32);
    try {
      switch ((int) eventAndDetail) {
        case QUEUED -> handOffs.queue(subject, detail);
        case SCHEDULED -> schedule(subject, detail);
        case REJECTED -> handOffs.withdraw(subject, detail, /* oldest= */ false);
        case REMOVED -> handOffs.withdraw(subject, detail, /* oldest= */ true);
        case WORKER_BEGINS -> handOffs.disown();
        case POOL_TASK_BEGINS -> handOffs.beginInPool(subject, detail);
        case POOL_TASK_ENDS -> handOffs.endInPool();
        case FORKED -> handOffs.queueOnce(subject, FORK_JOIN);
        case CALLED -> handOffs.callNext();
        case FORK_BEGINS -> beginFork(subject);
        case STAGE_ADDED -> handOffs.queue(subject, STAGE);
        case STAGE_BEGINS -> handOffs.begin(subject, STAGE, /* again= */ true);
        case STAGE_ENDS -> endStage(subject, /* mayRunAgain= */ detail != 0);
        case THREAD_STARTS -> start((Thread) subject);
        case TASK_THREAD_STARTS -> handOffs.pass((Thread) subject, /* isTask= */ true);
        case THREAD_BEGINS -> handOffs.threadBegins();
        case SUSPENDS -> suspend(subject);
        case RESUMES -> resume(subject, /* isSequence= */ detail != 0);
        default -> handOffs.end(subject);
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    }
  }

  private void schedule(Object task, int pool) {
    if (handOffs.isInRegion() && !((RunnableScheduledFuture<?>) task).isPeriodic()) {
      handOffs.queue(task, pool);
    }
  }

  private void beginFork(Object task) {
    if (!Threads.isCarrier(Thread.currentThread())) {
      handOffs.begin(task, FORK_JOIN, /* again= */ false);
    }
  }

  private void endStage(Object stage, boolean mayRunAgain) {
    handOffs.end(stage);
    if (!mayRunAgain) {
      handOffs.withdraw(stage, STAGE, /* oldest= */ true);
    }
  }

  private void start(Thread thread) {
    if (handOffs.isInRegion() && !servesAll(thread)) {
      handOffs.pass(thread, /* isTask= */ false);
    }
  }

  /** The JDK's own subclasses are its workers, timers and cleaners. */
  private static boolean servesAll(Thread thread) {
    boolean serves = thread instanceof OwnThread;
    for (Class<?> type = thread.getClass(); type != Thread.class; type = type.getSuperclass()) {
      serves |= type.getModule() == Thread.class.getModule() || WORKERS.contains(type.getName());
    }
    return serves && !Threads.isVirtual(thread);
  }

  /** It may have prepared to suspend before, and gone on at once. */
  private void suspend(Object continuation) {
    handOffs.withdraw(continuation, COROUTINE, /* oldest= */ true);
    handOffs.queue(continuation, COROUTINE);
  }

  /** A sequence's code runs for whoever asks for its next element. */
  private void resume(Object continuation, boolean isSequence) {
    if (!isSequence) {
      handOffs.resume(continuation, COROUTINE);
    }
  }
}
