package dev.statmem.internal.model;

import java.util.List;

/**
 * The raw form of {@code Site}.
 *
 * @param id the same in all profiles of one run
 * @param liveSamples by rising id; empty in a difference or a sum
 */
public record SiteData(
    int id, SiteKey key, UsageData usage, List<LiveSample> liveSamples, List<HolderData> holders) {}
