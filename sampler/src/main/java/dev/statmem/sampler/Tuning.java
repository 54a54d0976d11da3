package dev.statmem.sampler;

import dev.statmem.internal.spi.Checks;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.resource.Resources;

/** Checks and applies the user's intervals. Callers mute their thread. */
final class Tuning {
  private final IntervalControl control;
  private final Regions regions;
  private final Resources resources;
  private final Recognizer recognizer;
  private final Aggregator aggregator;

  Tuning(
      IntervalControl control,
      Regions regions,
      Resources resources,
      Recognizer recognizer,
      Aggregator aggregator) {
    this.control = control;
    this.regions = regions;
    this.resources = resources;
    this.recognizer = recognizer;
    this.aggregator = aggregator;
  }

  long intervalBytes() {
    return control.intervalBytes();
  }

  void setIntervalBytes(long meanBytes) {
    control.setIntervalBytes(prepared(meanBytes));
    recognizer.renew();
  }

  void setRegionIntervalBytes(String region, long meanBytes) {
    regions.setInterval(Checks.shortName(region, "region name"), ownInterval(meanBytes));
    recognizer.renew();
  }

  void clearRegionInterval(String region) {
    regions.setInterval(Checks.shortName(region, "region name"), IntervalControl.NONE);
    recognizer.renew();
  }

  void setResourceIntervalBytes(String kind, long meanBytes) {
    resources.setInterval(Checks.shortName(kind, "resource kind"), ownInterval(meanBytes));
  }

  void clearResourceInterval(String kind) {
    resources.setInterval(Checks.shortName(kind, "resource kind"), IntervalControl.NONE);
  }

  private long ownInterval(long meanBytes) {
    return Math.min(prepared(meanBytes), IntervalControl.NONE - 1);
  }

  /** At interval 0 threads wait for the aggregator, which must not still be loading its classes. */
  private long prepared(long meanBytes) {
    if (Checks.interval(meanBytes) == 0) {
      aggregator.awaitFirstRound();
    }
    return meanBytes;
  }
}
