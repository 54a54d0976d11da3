package dev.statmem.internal.model;

/** The raw form of {@code Estimate}. */
public record Bounds(
    double value, double low, double high, double standardError, long sampleCount) {}
