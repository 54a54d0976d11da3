package dev.statmem;

import dev.statmem.internal.spi.Checks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Immutable settings for {@link Statmem#start(SamplerOptions)}. Begin with {@link #defaults()}. */
public final class SamplerOptions {
  private static final long MIN_LOG_BYTES = 64 << 10;
  private static final SamplerOptions DEFAULTS = new SamplerOptions(new Values());

  /** Changed only before it is handed to a constructor, whose final field then publishes it. */
  private static final class Values implements Cloneable {
    long intervalBytes = 512 << 10;
    Engine engine = Engine.AUTO;
    int maxLiveSamples = 65_536;
    int maxSites = 32_768;
    int maxSamplesPerSecond;
    boolean leakWatch = true;
    boolean following = true;
    Set<String> onlyRegions = Set.of();
    List<String> ownPackages = List.of();
    @Nullable Path log;
    long maxLogBytes = 256 << 20;
    Duration holderPause = Duration.ofSeconds(30);
    long holderMemoryBytes = 512 << 20;
    @Nullable Consumer<Throwable> errorHandler;

    Values copy() {
      try {
        return (Values) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Values values;

  private SamplerOptions(Values values) {
    this.values = values;
  }

  /** Returns the defaults, which each {@code with} method names. */
  public static SamplerOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Sets the mean bytes between samples. The default is 512 KiB; 0 records every allocation.
   *
   * @throws IllegalArgumentException if the interval is negative
   */
  public SamplerOptions withIntervalBytes(long meanBytes) {
    Values next = values.copy();
    next.intervalBytes = Checks.interval(meanBytes);
    return new SamplerOptions(next);
  }

  /**
   * Chooses the engine. The default is {@link Engine#AUTO}; any other starts or throws.
   *
   * @throws NullPointerException if the engine is null
   */
  public SamplerOptions withEngine(Engine engine) {
    Values next = values.copy();
    next.engine = Objects.requireNonNull(engine, "engine is null; pass Engine.AUTO");
    return new SamplerOptions(next);
  }

  /**
   * Caps the samples followed at once; more are thinned at random and reweighted. The default is
   * 65,536; 0 switches live tracking off.
   *
   * @throws IllegalArgumentException if the count is negative
   */
  public SamplerOptions withMaxLiveSamples(int count) {
    Values next = values.copy();
    next.maxLiveSamples = (int) Checks.notNegative(count, "maxLiveSamples");
    return new SamplerOptions(next);
  }

  /**
   * Switches the leak watch on, which is the default, or off. It has the whole heap collected from
   * time to time, in the gentlest way that the collector allows, so that there is a {@link
   * Profile#verdict()}. When that is GROWING it searches for holders. It pauses the program only
   * where that is expected to take under 250 ms, and never runs without live tracking.
   */
  public SamplerOptions withLeakWatch(boolean on) {
    Values next = values.copy();
    next.leakWatch = on;
    return new SamplerOptions(next);
  }

  /**
   * Says whether regions follow the work that is handed to other threads, which is the default. For
   * that, the first region weaves a few of the JDK's classes, until the sampler is closed.
   */
  public SamplerOptions withFollowing(boolean on) {
    Values next = values.copy();
    next.following = on;
    return new SamplerOptions(next);
  }

  /**
   * Caps the sites. When the table is full, those that hold least and were sampled longest ago fold
   * into overflow rows, and their room is used again. The default is 32,768.
   *
   * @throws IllegalArgumentException if the count is below 1
   */
  public SamplerOptions withMaxSites(int count) {
    Values next = values.copy();
    next.maxSites = (int) Checks.atLeast(count, 1, "maxSites");
    return new SamplerOptions(next);
  }

  /**
   * Sets a budget of heap samples: the interval rises above the one that is set whenever the
   * program allocates faster than the budget allows, and falls back afterwards. Regions with their
   * own interval are outside it. By default there is none.
   *
   * @throws IllegalArgumentException if the count is below 1
   */
  public SamplerOptions withMaxSamplesPerSecond(int count) {
    Values next = values.copy();
    next.maxSamplesPerSecond = (int) Checks.atLeast(count, 1, "maxSamplesPerSecond");
    return new SamplerOptions(next);
  }

  /**
   * Keeps only samples inside one of these regions, and captures no stack outside them. With no
   * names, the default, everything is kept.
   *
   * @throws NullPointerException if a name is null
   * @throws IllegalArgumentException if one is empty
   */
  public SamplerOptions withOnlyRegions(String... names) {
    for (String name : names) {
      Checks.name(name, "region name");
    }
    Values next = values.copy();
    next.onlyRegions = Set.copyOf(List.of(names));
    return new SamplerOptions(next);
  }

  /**
   * Names your own code, by packages such as {@code com.shop}. The verdict and the reports name a
   * site by its innermost frame in them. With no names, the default, they guess.
   *
   * @throws NullPointerException if a name is null
   * @throws IllegalArgumentException if one is empty
   */
  public SamplerOptions withOwnPackages(String... packages) {
    for (String name : packages) {
      Checks.name(name, "package name");
    }
    Values next = values.copy();
    next.ownPackages = List.of(packages);
    return new SamplerOptions(next);
  }

  /**
   * Appends events to a log that can be replayed after a crash. An existing file is renamed.
   *
   * @throws NullPointerException if the file is null
   */
  public SamplerOptions withLog(Path file) {
    Values next = values.copy();
    next.log = Objects.requireNonNull(file, "file is null; pass a path such as run.smlog");
    return new SamplerOptions(next);
  }

  /**
   * Caps the log; past it the oldest detail is dropped. The default is 256 MiB.
   *
   * @throws IllegalArgumentException if the size is below 64 KiB
   */
  public SamplerOptions withMaxLogBytes(long sizeBytes) {
    Values next = values.copy();
    next.maxLogBytes = Checks.atLeast(sizeBytes, MIN_LOG_BYTES, "maxLogBytes");
    return new SamplerOptions(next);
  }

  /**
   * Caps the pause and native memory of {@link Sampler#snapshotWithHolders()}. The default is 30
   * seconds and 512 MiB. A copy of the process may take what is free, unless this names less than
   * that.
   *
   * @throws NullPointerException if the pause is null
   * @throws IllegalArgumentException if the pause is under a millisecond or the memory under a byte
   */
  public SamplerOptions withHolderBudget(Duration pause, long nativeMemoryBytes) {
    Objects.requireNonNull(pause, "pause is null; pass a positive duration");
    Checks.atLeast(pause.toMillis(), 1, "the pause in milliseconds");
    Values next = values.copy();
    next.holderPause = pause;
    next.holderMemoryBytes = Checks.atLeast(nativeMemoryBytes, 1, "nativeMemoryBytes");
    return new SamplerOptions(next);
  }

  /**
   * Sets who is told of the failures that Statmem contains, its own and those of listeners: the
   * first of each kind, up to 32 kinds. The handler runs on a thread of its own, so it may block,
   * log or take a snapshot. What it throws is only counted. By default there is none, and the
   * health's notes have the same stack traces.
   *
   * @throws NullPointerException if the handler is null
   */
  public SamplerOptions withErrorHandler(Consumer<Throwable> handler) {
    Values next = values.copy();
    next.errorHandler =
        Objects.requireNonNull(
            handler, "handler is null; pass one such as Throwable::printStackTrace");
    return new SamplerOptions(next);
  }

  /** See {@link #withErrorHandler}. */
  public Optional<Consumer<Throwable>> errorHandler() {
    return Optional.ofNullable(values.errorHandler);
  }

  /** See {@link #withIntervalBytes}. */
  public long intervalBytes() {
    return values.intervalBytes;
  }

  /** See {@link #withEngine}. */
  public Engine engine() {
    return values.engine;
  }

  /** See {@link #withMaxLiveSamples}. */
  public int maxLiveSamples() {
    return values.maxLiveSamples;
  }

  /** See {@link #withLeakWatch}. */
  public boolean leakWatch() {
    return values.leakWatch;
  }

  /** See {@link #withFollowing}. */
  public boolean following() {
    return values.following;
  }

  /** See {@link #withMaxSites}. */
  public int maxSites() {
    return values.maxSites;
  }

  /** See {@link #withMaxSamplesPerSecond}; 0 if there is no budget. */
  public int maxSamplesPerSecond() {
    return values.maxSamplesPerSecond;
  }

  /** See {@link #withOnlyRegions}. */
  public Set<String> onlyRegions() {
    return values.onlyRegions;
  }

  /** See {@link #withOwnPackages}. */
  public List<String> ownPackages() {
    return values.ownPackages;
  }

  /** See {@link #withLog}. */
  public Optional<Path> log() {
    return Optional.ofNullable(values.log);
  }

  /** See {@link #withMaxLogBytes}. */
  public long maxLogBytes() {
    return values.maxLogBytes;
  }

  /** See {@link #withHolderBudget}. */
  public Duration holderPause() {
    return values.holderPause;
  }

  /** See {@link #withHolderBudget}. */
  public long holderMemoryBytes() {
    return values.holderMemoryBytes;
  }
}
