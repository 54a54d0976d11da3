package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HeapUse;

/**
 * What the aggregator knows of the heap just now, for whoever plans a collection or a search.
 *
 * @param use as the latest collection left it
 * @param evidenceNanos the run's time at the latest point that showed liveness, or 0
 * @param sampledBytes the sampled objects and resources that are likely to be live, by the habits
 *     of their sites
 * @param heapBytes those of them on the heap, of which {@code peakBytes} is the most that has been
 *     seen
 * @param bytes the same with what was never sampled, as are the {@code objects}
 * @param alarms how often the heap has become nearly full
 */
public record Outlook(
    HeapUse use,
    long evidenceNanos,
    double sampledBytes,
    double heapBytes,
    double peakBytes,
    double bytes,
    double objects,
    long alarms) {}
