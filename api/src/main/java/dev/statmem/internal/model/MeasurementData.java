package dev.statmem.internal.model;

/**
 * The raw form of {@code Measurement}.
 *
 * @param timeNanos when the task ended
 * @param resolutionBytes the interval that it ran at
 */
public record MeasurementData(
    String name, long timeNanos, UsageData usage, double resolutionBytes) {}
