package dev.statmem.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The agent's options that an attach takes. The agent checks their values. */
@SuppressWarnings({"NullAway.Init", "UnusedVariable"}) // picocli sets the fields, and reads them.
final class SamplingOptions {
  @Spec private CommandSpec spec;

  @Option(
      names = "--interval",
      paramLabel = "SIZE",
      description = "Mean bytes between samples (default: 512k).")
  private @Nullable String interval;

  @Option(
      names = "--max-samples-per-second",
      paramLabel = "N",
      description = "Raise the interval as needed to stay within this budget.")
  private @Nullable String maxSamplesPerSecond;

  @Option(
      names = "--holders",
      arity = "0..1",
      paramLabel = "BOOLEAN",
      description = "Find what holds the live samples, which pauses the program for seconds.")
  private @Nullable Boolean holders;

  @Option(
      names = "--holders-pause",
      paramLabel = "TIME",
      description = "The longest pause for that (default: 30s).")
  private @Nullable String holdersPause;

  @Option(
      names = "--holders-memory",
      paramLabel = "SIZE",
      description = "The most native memory for that (default: 512m).")
  private @Nullable String holdersMemory;

  @Option(
      names = "--off-heap",
      arity = "0..1",
      fallbackValue = "true",
      paramLabel = "BOOLEAN",
      description = "Track Netty's buffers, arenas, Unsafe and zlib (default: true).")
  private @Nullable Boolean offHeap;

  @Option(
      names = "--direct",
      arity = "0..1",
      fallbackValue = "true",
      paramLabel = "BOOLEAN",
      description = "Track direct buffers (default: true).")
  private @Nullable Boolean direct;

  @Option(
      names = "--leak-watch",
      arity = "0..1",
      fallbackValue = "true",
      paramLabel = "BOOLEAN",
      description = "Collect the heap gently from time to time, for a verdict (default: true).")
  private @Nullable Boolean leakWatch;

  @Option(
      names = "--mark-every",
      paramLabel = "TIME",
      description = "Run a full collection and add a mark this often.")
  private @Nullable String markEvery;

  @Option(
      names = "--landmark",
      paramLabel = "PATTERN",
      description = "Make regions of methods, such as com.shop.Checkout.*")
  private List<String> landmarks = new ArrayList<>();

  @Option(
      names = "--only-region",
      paramLabel = "NAME",
      description = "Keep only samples inside this region.")
  private List<String> onlyRegions = new ArrayList<>();

  @Option(names = "--engine", paramLabel = "NAME", description = "auto, jvmti or bytecode.")
  private @Nullable String engine;

  @Option(
      names = "--max-live-samples",
      paramLabel = "N",
      description = "Samples followed at once; 0 also leaves out the last collection.")
  private @Nullable String maxLiveSamples;

  @Option(names = "--max-sites", paramLabel = "N", description = "Sites kept apart.")
  private @Nullable String maxSites;

  boolean marks() {
    return markEvery != null;
  }

  /** Returns those that were given, as the agent takes them. */
  String forAgent() {
    StringJoiner text = new StringJoiner(",");
    for (OptionSpec option : spec.options()) {
      Object value = option.getValue();
      if (value != null && !option.inherited() && !option.usageHelp() && !option.versionHelp()) {
        for (Object one : value instanceof List<?> list ? list : List.of(value)) {
          if (one.toString().contains(",")) {
            throw new IllegalArgumentException(
                option.longestName() + " can't hold a comma; repeat the option.");
          }
          text.add(option.longestName().substring(2) + "=" + one);
        }
      }
    }
    return text.toString();
  }
}
