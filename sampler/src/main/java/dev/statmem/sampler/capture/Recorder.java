package dev.statmem.sampler.capture;

import dev.statmem.internal.Counter;
import dev.statmem.internal.Poisson;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.gc.Epochs;
import dev.statmem.sampler.region.RegionPath;
import org.jspecify.annotations.Nullable;

/** The door that heap samples and virtual sizes share: takes the stack, and queues the sample. */
public final class Recorder {
  /** A weak reference may keep an object this large from being freed, so it is looked at soon. */
  private static final long URGENT_BYTES = 256 << 10;

  private final SampleQueue queue;
  private final SiteCache sites;
  private final StackHasher hasher;
  private final Epochs epochs;
  private final Counters counters;
  private final boolean follows;

  public Recorder(
      SampleQueue queue,
      SiteCache sites,
      StackHasher hasher,
      Epochs epochs,
      Counters counters,
      boolean follows) {
    this.queue = queue;
    this.sites = sites;
    this.hasher = hasher;
    this.epochs = epochs;
    this.counters = counters;
    this.follows = follows;
  }

  /** Returns the queued capture, or null if the queue was full and only its weight was kept. */
  public @Nullable Capture record(
      @Nullable Object referent,
      @Nullable Class<?> type,
      Channel channel,
      RegionPath regions,
      long sizeBytes,
      long intervalBytes) {
    RawStack stack = hasher.isEnabled() ? RawStack.capture() : RawStack.captureAndMeasure();
    long hash = hasher.hash(stack);
    int siteId = SiteCache.UNKNOWN;
    if (hash != 0) {
      hash = StackHasher.mix(hash, System.identityHashCode(type));
      hash = StackHasher.mix(hash, (long) regions.id() << 32 | channel.id());
      siteId = sites.find(hash);
    }
    boolean known = siteId != SiteCache.UNKNOWN;
    Thread thread = Thread.currentThread();
    Origin origin =
        new Origin(
            siteId,
            hash,
            known ? null : stack,
            known ? null : type,
            regions,
            thread,
            thread.getName(),
            System.nanoTime());
    Capture capture =
        new Capture(
            follows ? referent : null, channel, sizeBytes, intervalBytes, epochs.current(), origin);
    if (queue.offer(capture, origin.stack())) {
      if (sizeBytes >= URGENT_BYTES && capture.hasReferent()) {
        queue.noteLargeObject(sizeBytes);
      }
      return capture;
    }
    lose(channel, sizeBytes, intervalBytes);
    return null;
  }

  /** Keeps the weight of a sample whose detail is gone. */
  public void lose(Channel channel, long sizeBytes, long intervalBytes) {
    channel.lost().add(sizeBytes, Poisson.chance(sizeBytes, intervalBytes), intervalBytes);
    counters.increment(Counter.LOST_SAMPLES);
    if (intervalBytes == 0) {
      counters.increment(Counter.LOST_EXACT_SAMPLES);
    }
  }
}
