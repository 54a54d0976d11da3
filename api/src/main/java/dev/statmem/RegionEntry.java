package dev.statmem;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry into a region, such as one request, with the work that it handed on.
 *
 * @param duration until it closed or the last of its work ended; so far, if it is still open
 * @param label what was given to {@link Region#label}, or null
 * @param allocatedBytes on the heap. The lower end allows for its being picked as one of the
 *     heaviest: among many light entries, some get several samples by chance.
 * @param sites its ten largest at most, largest first. They have only allocated figures.
 */
public record RegionEntry(
    Instant start,
    Duration duration,
    @Nullable String label,
    Estimate allocatedBytes,
    List<Site> sites) {}
