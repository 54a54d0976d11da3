package dev.statmem.jmh.micro;

import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What following adds to a task, on the side that hands it on and the side that runs it together.
 * One thread is both sides, so that waking another doesn't drown the figure.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 2,
    jvmArgsPrepend = {"-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "--enable-native-access=ALL-UNNAMED"})
public class HandOn {
  private static final int TASKS = 20_000;

  /** Where the work is handed on. */
  public enum Place {
    UNFOLLOWED,
    OUTSIDE,
    /** Outside, while a task of some region waits. */
    BESIDE,
    INSIDE
  }

  @Param public Place place = Place.INSIDE;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(1, 1, 0, TimeUnit.DAYS, new LinkedBlockingQueue<>());
  private final ForkJoinPool forks = new ForkJoinPool(1);
  private final CompletableFuture<Object> never = new CompletableFuture<>();

  @SuppressWarnings("NullAway.Init") // JMH calls start first.
  private Sampler sampler;

  @Setup
  public void start() {
    sampler =
        Statmem.start(
            SamplerOptions.defaults()
                .withLeakWatch(false)
                .withFollowing(place != Place.UNFOLLOWED));
    try (Region unused = Statmem.region("other")) {
      Object unusedStage = place == Place.BESIDE ? never.thenRun(() -> {}) : never;
    }
  }

  @TearDown
  public void close() {
    pool.shutdown();
    forks.shutdown();
    sampler.close();
  }

  private @Nullable Region enter() {
    return place == Place.INSIDE ? Statmem.region("request") : null;
  }

  @Benchmark
  @OperationsPerInvocation(TASKS)
  public void pool() throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    try (Region unused = enter()) {
      relay(TASKS, done);
      done.await();
    }
  }

  private void relay(int left, CountDownLatch done) {
    pool.execute(left == 1 ? done::countDown : () -> relay(left - 1, done));
  }

  @Benchmark
  @OperationsPerInvocation(TASKS)
  public void fork() {
    Runnable all =
        () -> {
          for (int i = 0; i < TASKS; i++) {
            ForkJoinTask.adapt(() -> {}).fork().join();
          }
        };
    try (Region unused = enter()) {
      forks.submit(all).join();
    }
  }

  @Benchmark
  @OperationsPerInvocation(TASKS)
  public long stage() {
    long sum = 0;
    try (Region unused = enter()) {
      for (int i = 0; i < TASKS; i++) {
        CompletableFuture<Integer> first = new CompletableFuture<>();
        CompletableFuture<Integer> second = first.thenApply(value -> value + 1);
        first.complete(1);
        sum += second.join();
      }
    }
    return sum;
  }

  /** Each of its 10,000 elements takes a few nanoseconds. */
  @Benchmark
  public long parallelStream() {
    try (Region unused = enter()) {
      return LongStream.range(0, 10_000).parallel().map(value -> value * value % 7).sum();
    }
  }
}
