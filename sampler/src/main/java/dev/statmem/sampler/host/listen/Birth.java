package dev.statmem.sampler.host.listen;

import dev.statmem.Sample;
import dev.statmem.internal.model.SampleData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Model;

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
    return Model.get()
        .sample(new SampleData(site, sizeBytes, chance, thread.getId(), threadName, epochNanos));
  }
}
