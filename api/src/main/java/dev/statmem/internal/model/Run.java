package dev.statmem.internal.model;

/**
 * Which run a profile is of, and which part of it.
 *
 * @param fromNanos 0, or the time of the earlier profile of a difference
 * @param derived whether this is a difference or a sum, which has no live samples to match
 */
public record Run(
    String id, long startEpochMillis, long fromNanos, long timeNanos, boolean derived) {}
