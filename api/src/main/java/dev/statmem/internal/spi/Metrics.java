package dev.statmem.internal.spi;

import dev.statmem.Verdict;
import java.util.Map;

/**
 * The figures that a monitoring system scrapes. No counter ever falls, and the maps have caps.
 *
 * @param liveBytes as of the last collection
 * @param growthBytesPerSecond of the heap, or NaN if there is no verdict
 */
public record Metrics(
    double allocatedBytes,
    double liveBytes,
    Verdict.Kind verdict,
    double growthBytesPerSecond,
    Map<String, Double> regionAllocatedBytes,
    Map<String, Double> regionEntries,
    Map<String, Double> resourceLiveBytes) {}
