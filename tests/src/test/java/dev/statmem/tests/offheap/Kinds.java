package dev.statmem.tests.offheap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import java.util.List;

/** What the off-heap scenarios share. They run under the agent. */
final class Kinds {
  static final List<String> ALL = List.of("direct", "bytebuf", "segment", "unsafe", "zlib");
  static final long INTERVAL_BYTES = 128 << 10;

  private Kinds() {}

  static Sampler sampler() {
    return Statmem.current().orElseThrow();
  }

  static void sampleAt(long intervalBytes) {
    ALL.forEach(kind -> sampler().setResourceIntervalBytes(kind, intervalBytes));
  }

  static Profile under(Profile profile, String method) {
    return profile.filter(
        site -> site.stack().stream().anyMatch(frame -> frame.methodName().equals(method)));
  }

  /** Returns the live bytes of a kind under a method, without a collection. */
  static double live(String kind, String method) {
    return under(sampler().snapshot(), method).resource(kind).liveBytes().value();
  }

  static double allocated(String kind, String method) {
    return under(sampler().snapshot(), method).resource(kind).allocatedBytes().value();
  }

  /** A Poisson sample's variance is at most the bytes times the interval. Six sigma are allowed. */
  static void assertNear(double trueBytes, double estimate, String what) {
    double toleranceBytes = 6 * Math.sqrt(trueBytes * INTERVAL_BYTES);
    assertTrue(toleranceBytes < trueBytes / 2, "too few samples to tell");
    assertEquals(trueBytes, estimate, toleranceBytes, what);
  }

  /** Checks a kind, after a collection, against what two methods of a scenario took. */
  static void assertLostBehindTraffic(
      String kind, String loser, double lostBytes, String traffic, double trafficBytes) {
    Profile profile = sampler().snapshotAfterGc();
    assertNear(lostBytes, under(profile, loser).resource(kind).liveBytes().value(), loser);
    assertNear(
        trafficBytes, under(profile, traffic).resource(kind).allocatedBytes().value(), traffic);
    assertEquals(0, under(profile, traffic).resource(kind).liveBytes().value(), traffic);
  }
}
