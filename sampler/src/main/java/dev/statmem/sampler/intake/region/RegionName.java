package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.concurrent.atomic.LongAdder;

/** A region's settings, shared by every path that it is part of. */
final class RegionName {
  final String text;

  /** Whether it is one of the only regions that are sampled. */
  final boolean chosen;

  /** Striped, so that threads in one region share no cache line. */
  final LongAdder entries = new LongAdder();

  // Written by whoever tunes the sampler; read by anyone.
  volatile long intervalBytes = IntervalControl.NONE;

  RegionName(String text, boolean chosen) {
    this.text = text;
    this.chosen = chosen;
  }
}
