package dev.statmem.jmh.profiler;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import dev.statmem.export.Format;
import dev.statmem.internal.spi.Quantities;
import java.nio.file.Path;
import org.openjdk.jmh.profile.ProfilerException;

/** What follows {@code -prof statmem:}, such as {@code top=5;dir=profiles}. */
record ProfilerOptions(int top, Path folder, String ending, SamplerOptions sampler) {
  private static final String USAGE =
      " The options, parted by semicolons, are top=10, dir=statmem, format=json and interval=SIZE.";

  private static final SamplerOptions FIXED =
      SamplerOptions.defaults().withEngine(Engine.JVMTI).withMaxLiveSamples(0);

  /** Benchmarks allocate anything from kilobytes to gigabytes a second. */
  private static final SamplerOptions BUDGETED =
      FIXED.withIntervalBytes(4 << 10).withMaxSamplesPerSecond(2_000);

  static ProfilerOptions parse(String text) throws ProfilerException {
    int top = 10;
    String folder = "statmem";
    String ending = "json";
    SamplerOptions sampler = BUDGETED;
    try {
      for (String pair : text.isBlank() ? new String[0] : text.split(";", -1)) {
        String value = pair.substring(pair.indexOf('=') + 1);
        switch (pair.substring(0, Math.max(0, pair.indexOf('=')))) {
          case "top" -> top = Integer.parseUnsignedInt(value);
          case "dir" -> folder = value;
          case "format" -> ending = value;
          case "interval" -> sampler = FIXED.withIntervalBytes(Quantities.bytes(value));
          default -> throw new IllegalArgumentException("'" + pair + "' is no option.");
        }
      }
      Format.of(Path.of("profile." + ending));
      return new ProfilerOptions(top, Path.of(folder), ending, sampler);
    } catch (IllegalArgumentException e) {
      throw new ProfilerException("statmem: " + e.getMessage() + USAGE);
    }
  }
}
