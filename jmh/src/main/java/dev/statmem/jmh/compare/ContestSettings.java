package dev.statmem.jmh.compare;

import dev.statmem.SamplerOptions;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How a {@link Comparison} runs. Written only by picocli and the constructor. */
public final class ContestSettings {
  @Option(
      names = {"-s", "--seconds"},
      description = "Measuring time for each workload, all profilers together (${DEFAULT-VALUE}).")
  double seconds = 38;

  @Option(
      names = {"-i", "--interval"},
      description = "Bytes between samples, for Statmem and async-profiler (${DEFAULT-VALUE}).")
  long intervalBytes = SamplerOptions.defaults().intervalBytes();

  @Option(
      names = "--warm-up",
      description = "Multiplies the warm-up, 1 to 12 CPU seconds for each JVM (${DEFAULT-VALUE}).")
  double warmUpFactor = 1;

  @Option(
      names = "--trim",
      description =
          "Share of slices to leave out at each end, which hides rare costs (${DEFAULT-VALUE}).")
  double trimmedShare = 0.2;

  @Option(
      names = "--jfr-throttle",
      description = "Such as 300/s. With 'off', JFR samples each TLAB (${DEFAULT-VALUE}).")
  String jfrThrottle = "off";

  @Option(names = "--jvm-flag", description = "A further flag for the measured JVMs.")
  List<String> jvmFlags = new ArrayList<>();

  ContestSettings() {}

  public ContestSettings(double seconds, long intervalBytes) {
    this.seconds = seconds;
    this.intervalBytes = intervalBytes;
  }
}
