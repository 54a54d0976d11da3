package dev.statmem.jmh.soak;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.Sampler;
import dev.statmem.jmh.common.Footprint;
import dev.statmem.jmh.common.MeasuredJvm;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The soaked JVM: repeats each {@link Activities activity} on a thread, between checkpoints. */
final class Churn {
  private interface Step {
    void run() throws Exception;
  }

  /** Steps share it and a checkpoint takes it alone, so a step that hangs stops the readings. */
  private final ReadWriteLock turn = new ReentrantReadWriteLock(/* fair= */ true);

  private final Sampler sampler;

  /** Guarded by {@link #turn}. */
  private boolean stopped;

  private Churn(Sampler sampler) {
    this.sampler = sampler;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> endUnlessOutOfMemory(failure));
    try (SoakedSampler soaked = new SoakedSampler(Engine.valueOf(args[0]))) {
      new Churn(soaked.sampler).run(Integer.parseInt(args[1]), Long.parseLong(args[2]));
    }
  }

  private void run(int checkpoints, long periodMillis) throws IOException, InterruptedException {
    Activities activities = new Activities(sampler);
    repeat("allocate", 1, activities::allocate);
    repeat("allocate too", 1, activities::allocate);
    repeat("threads", 20, activities::startThreads);
    repeat("loaders", 20, activities::loadClass);
    repeat("intervals", 100, activities::changeInterval);
    repeat("exports", 300, activities::export);
    repeat("listeners", 10, activities::listen);
    repeat("ballast", 4_000, activities::fillHeap);
    long startNanos = System.nanoTime();
    Lock alone = turn.writeLock();
    for (int checkpoint = 1; checkpoint <= checkpoints; checkpoint++) {
      long dueMillis = checkpoint * periodMillis - (System.nanoTime() - startNanos) / 1_000_000;
      Thread.sleep(Math.max(periodMillis / 2, dueMillis));
      alone.lock();
      try {
        stopped = checkpoint == checkpoints;
        check();
      } finally {
        alone.unlock();
      }
    }
  }

  private void check() throws IOException {
    Health health = sampler.snapshotAfterGc().health();
    MeasuredJvm.reply(Reading.of(Footprint.measure(), health).toReply());
    if (stopped && health.failures() > 0) {
      health.notes().forEach(System.err::println);
    }
  }

  private void repeat(String name, long restMillis, Step step) {
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                try {
                  Thread.sleep(restMillis);
                  runShared(step);
                } catch (Throwable failure) {
                  endUnlessOutOfMemory(failure);
                }
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
  }

  private void runShared(Step step) throws Exception {
    Lock shared = turn.readLock();
    shared.lock();
    try {
      if (!stopped) {
        step.run();
      }
    } finally {
      shared.unlock();
    }
  }

  /** With the heap nearly full, a step may run out of memory through no fault of the sampler. */
  private static void endUnlessOutOfMemory(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        return;
      }
    }
    failure.printStackTrace();
    System.exit(1);
  }
}
