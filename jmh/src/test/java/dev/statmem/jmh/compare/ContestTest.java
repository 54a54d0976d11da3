package dev.statmem.jmh.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.statmem.jmh.compare.Contest.Accuracy;
import dev.statmem.jmh.compare.Contest.Result;
import dev.statmem.sampler.shim.Shim;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ContestTest {
  private static final String SHIM =
      "statmem-linux-" + System.getProperty("os.arch").replace("amd64", "x86_64") + ".so";

  /** Shows that the machinery works. It asserts nothing about speed. */
  @Tag("matrix")
  @Test
  void measuresAndJudgesEachProfiler() throws Exception {
    assumeTrue(
        System.getenv("CI") != null || Shim.class.getResource(SHIM) != null, "Needs the shim.");
    ContestSettings settings =
        new ContestSettings(/* seconds= */ 0.5, /* intervalBytes= */ 4 << 10);
    settings.warmUpFactor = 0;
    settings.jvmFlags.add("-Xms64m");
    settings.jvmFlags.add("-Xmx64m");
    settings.jvmFlags.add("-Xmn32m");
    Set<Profiler> profilers = EnumSet.of(Profiler.JVMTI, Profiler.ASYNC_PROFILER);

    Map<Profiler, Result> results = Contest.run(settings, "depth-10", profilers);

    assertEquals(profilers, results.keySet());
    results.forEach(
        (profiler, result) -> {
          Accuracy accuracy = result.accuracy().orElseThrow();
          String message = profiler + ": " + result;
          assertTrue(result.pairs() >= 2 && result.cost().baseMillisPerGb() > 0, message);
          assertTrue(accuracy.perSite(), message);
          // Three margins are about six sigma. The tenth allows for the bias of JDK 17's sampler.
          assertEquals(0, accuracy.error().value(), 3 * accuracy.error().margin() + 0.1, message);
        });
  }
}
