package dev.statmem.internal.model;

/** The raw form of {@code Sample}. */
public record SampleData(
    SiteKey key,
    long sizeBytes,
    double chance,
    long threadId,
    String threadName,
    long epochNanos) {}
