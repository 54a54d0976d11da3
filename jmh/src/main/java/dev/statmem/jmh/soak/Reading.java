package dev.statmem.jmh.soak;

import dev.statmem.Health;
import dev.statmem.jmh.common.Footprint;

/** The state of a soaked JVM at one checkpoint. All are doubles, as they travel in a reply. */
record Reading(
    double heapBytes,
    double nativeBytes,
    double followed,
    double live,
    double dead,
    double abandoned,
    double failures) {

  static Reading of(Footprint footprint, Health health) {
    return new Reading(
        (double) footprint.heapBytes(),
        (double) footprint.nativeBytes(),
        (double) health.followedSamples(),
        (double) health.liveSamples(),
        (double) health.deadSamples(),
        (double) health.abandonedSamples(),
        (double) health.failures());
  }

  static Reading of(double[] reply) {
    return new Reading(reply[0], reply[1], reply[2], reply[3], reply[4], reply[5], reply[6]);
  }

  double[] toReply() {
    return new double[] {heapBytes, nativeBytes, followed, live, dead, abandoned, failures};
  }
}
