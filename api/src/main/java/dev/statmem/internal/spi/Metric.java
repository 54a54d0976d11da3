package dev.statmem.internal.spi;

import dev.statmem.Verdict;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The families of series that the endpoint and Micrometer both offer. */
public enum Metric {
  ALLOCATED("bytes", null, true, "Heap bytes allocated, estimated from samples"),
  LIVE("bytes", null, false, "Heap bytes live as of the last collection, estimated from samples"),
  VERDICT(null, "kind", false, "1 for the verdict on growth, and 0 for its other kinds"),
  GROWTH("bytes_per_second", null, false, "Growth of the live heap, or NaN with no verdict"),
  REGION_ALLOCATED(
      "bytes", "region", true, "Heap bytes allocated in a region, estimated from samples"),
  REGION_ENTRIES(null, "region", true, "Entries of a region"),
  RESOURCE_LIVE("bytes", "kind", false, "Live bytes of a resource kind, estimated from samples");

  public final @Nullable String unit;
  public final @Nullable String label;
  public final boolean counts;
  public final String help;

  Metric(@Nullable String unit, @Nullable String label, boolean counts, String help) {
    this.unit = unit;
    this.label = label;
    this.counts = counts;
    this.help = help;
  }

  /** Returns the name as Micrometer takes it, without the unit. */
  public String dottedName() {
    return "statmem." + name().toLowerCase(Locale.ROOT).replace('_', '.');
  }

  /** Returns the series by their label's value, which is empty where there is no label. */
  public Map<String, Double> of(Metrics metrics) {
    return switch (this) {
      case ALLOCATED -> Map.of("", metrics.allocatedBytes());
      case LIVE -> Map.of("", metrics.liveBytes());
      case VERDICT -> verdicts(metrics.verdict());
      case GROWTH -> Map.of("", metrics.growthBytesPerSecond());
      case REGION_ALLOCATED -> metrics.regionAllocatedBytes();
      case REGION_ENTRIES -> metrics.regionEntries();
      case RESOURCE_LIVE -> metrics.resourceLiveBytes();
    };
  }

  private static Map<String, Double> verdicts(Verdict.Kind verdict) {
    Map<String, Double> series = new HashMap<>();
    for (Verdict.Kind kind : Verdict.Kind.values()) {
      series.put(kind.name(), kind == verdict ? 1.0 : 0.0);
    }
    return series;
  }
}
