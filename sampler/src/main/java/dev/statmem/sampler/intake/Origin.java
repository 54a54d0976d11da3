package dev.statmem.sampler.intake;

import dev.statmem.sampler.intake.region.RegionPath;
import org.jspecify.annotations.Nullable;

/**
 * Where a sample came from. It lives only until the aggregator has read it.
 *
 * @param siteHash identifies stack, type, regions and kind; 0 where stacks can't be hashed
 * @param stack null if the site was known
 * @param type null if the site was known, and for a resource without an owner
 * @param threadName null while the thread is being constructed
 */
public record Origin(
    long siteHash,
    @Nullable RawStack stack,
    @Nullable Class<?> type,
    RegionPath regions,
    Thread thread,
    @Nullable String threadName,
    long nanoTime) {}
