package dev.statmem.jmh.profiler;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.Release;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Gives the bytes that each operation allocates, by site, and writes a profile of each benchmark.
 *
 * <p>JMH makes one of these in each fork, which samples the measured iterations and leaves a file,
 * and one in its own JVM, which sums those files.
 */
public class StatmemProfiler implements InternalProfiler, ExternalProfiler {
  private static final String LABEL = "statmem";
  private static final String FORK_FILE = "statmem.jmh.file";

  private final ProfilerOptions options;

  // JMH calls one instance from one thread. These are a fork's.
  private @Nullable Sampler sampler;
  private double earlierBytes;
  private int iterations;

  // These are the host's, or both where there is no fork.
  private final List<Profile> forks = new ArrayList<>();
  private @Nullable Path forkFile;
  private int forksSeen;
  private long operations;

  /**
   * Takes options such as {@code top=5;dir=profiles}.
   *
   * @throws ProfilerException if one is wrong
   */
  public StatmemProfiler(String options) throws ProfilerException {
    Release.require("statmem-jmh-profiler", Release.VERSION);
    this.options = ProfilerOptions.parse(options);
  }

  @Override
  public String getDescription() {
    return "Allocated bytes per operation by site, from Statmem";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    if (sampler == null) {
      sampler = Statmem.start(options.sampler());
    }
    if (iteration.getType() == IterationType.WARMUP) {
      sampler.pause();
    } else {
      sampler.resume();
    }
  }

  @Override
  public Collection<? extends Result<?>> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    Sampler running = Objects.requireNonNull(sampler);
    running.pause();
    if (iteration.getType() == IterationType.WARMUP) {
      return List.of();
    }
    Profile profile = running.snapshot();
    long count = Math.max(1, result.getMetadata().getAllOps());
    double bytes = profile.heap().allocatedBytes().value() - earlierBytes;
    earlierBytes += bytes;
    operations += count;
    List<Result<?>> results = new ArrayList<>();
    results.add(
        new ScalarResult(LABEL + ".alloc.rate.norm", bytes / count, "B/op", AggregationPolicy.AVG));
    if (++iterations == iteration.getCount()) {
      running.close();
      String file = System.getProperty(FORK_FILE);
      if (file == null) {
        results.add(summary(benchmark, profile));
      } else {
        write(profile, Path.of(file));
      }
    }
    return results;
  }

  @Override
  public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
    return List.of();
  }

  @Override
  public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
    try {
      forkFile = Files.createTempFile("statmem-jmh", ".json");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    forkFile.toFile().deleteOnExit();
    return List.of("--enable-native-access=ALL-UNNAMED", "-D" + FORK_FILE + "=" + forkFile);
  }

  @Override
  public void beforeTrial(BenchmarkParams benchmark) {}

  @Override
  public Collection<? extends Result<?>> afterTrial(
      BenchmarkResult result, long pid, File out, File err) {
    BenchmarkParams benchmark = result.getParams();
    if (++forksSeen <= benchmark.getWarmupForks()) {
      return List.of();
    }
    try {
      forks.add(Profiles.read(Objects.requireNonNull(forkFile)));
    } catch (IOException e) {
      return List.of(new TextResult("A fork left no profile: " + e.getMessage(), LABEL));
    }
    result.getIterationResults().forEach(one -> operations += one.getMetadata().getAllOps());
    return forksSeen < benchmark.getWarmupForks() + benchmark.getForks()
        ? List.of()
        : List.of(summary(benchmark, Profile.merge(forks)));
  }

  private TextResult summary(BenchmarkParams benchmark, Profile profile) {
    Path file = options.folder().resolve(benchmark.id() + "." + options.ending());
    String outcome = "The profile is in " + file + ".\n";
    try {
      Files.createDirectories(options.folder());
      Profiles.write(profile, file);
    } catch (IOException e) {
      outcome = "The profile was not written: " + e + "\n";
    }
    return new TextResult(
        SiteList.of(profile, Math.max(1, operations), options.top()) + outcome, LABEL);
  }

  private static void write(Profile profile, Path file) {
    try {
      Profiles.write(profile, file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean allowPrintOut() {
    return true;
  }

  @Override
  public boolean allowPrintErr() {
    return true;
  }
}
