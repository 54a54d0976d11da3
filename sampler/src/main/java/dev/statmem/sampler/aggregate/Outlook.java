package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HeapUse;

/**
 * What the aggregator knows of the heap just now, for whoever plans a collection or a search.
 *
 * @param use as the latest collection left it
 * @param evidenceNanos the run's time at the latest point that showed liveness, or 0
 * @param sampledBytes the sampled objects and resources that are likely to be live, by the habits
 *     of their sites
 * @param bytes those of the heap, with what was never sampled, as are the {@code objects}
 * @param alarms how often the heap has become nearly full
 */
public record Outlook(
    HeapUse use,
    long evidenceNanos,
    double sampledBytes,
    double bytes,
    double objects,
    long alarms) {}
