package dev.statmem;

import java.time.Duration;
import java.util.Optional;

/**
 * Between what ages some share of a site's bytes dies, as far as the collections can tell.
 *
 * @param atMost empty if too much of it may still be live
 */
public record LifetimeBounds(Duration atLeast, Optional<Duration> atMost) {}
