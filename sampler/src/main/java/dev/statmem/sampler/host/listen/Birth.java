package dev.statmem.sampler.host.listen;

import dev.statmem.Sample;
import dev.statmem.internal.model.SiteKey;

/** A new sample, on its way to the listeners. */
public record Birth(
    SiteKey site,
    long sizeBytes,
    double chance,
    Thread thread,
    String threadName,
    long epochNanos) {

  /** Only a listener's thread calls it, since the program may have overridden {@code getId}. */
  Sample toSample() {
    return new Sample(site, sizeBytes, chance, thread.getId(), threadName, epochNanos);
  }
}
