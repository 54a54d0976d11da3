package dev.statmem.tests.ages;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The peak and the lifetimes of programs that run under the agent with no options. */
@MatrixOnly
class AgesTest {
  private static final double PEAK_BYTES = 240 << 20;
  private static final double INTERVAL_BYTES = 512 << 10;

  @TempDir Path folder;

  private Profile run(Jdk jdk, String collector, Class<?> program, Object... args)
      throws IOException {
    Agents.jvm(jdk, folder)
        .flags(Agents.flag("out=a.json,log=a.smlog"), "-Xmx1g", "-XX:+Use" + collector + "GC")
        .flags(program == FourAges.class ? "-Xmn96m" : "-Xms256m")
        .run(Stream.concat(Stream.of(program.getName()), Stream.of(args)).toArray())
        .ok();
    return Profiles.read(folder.resolve("a.json"));
  }

  private static double bytesUnder(Profile profile, String method) {
    return profile
        .filter(site -> site.stack().stream().anyMatch(frame -> frame.methodName().equals(method)))
        .heap()
        .liveBytes()
        .value();
  }

  @ParameterizedTest
  @CsvSource({"JDK17, Parallel", "JDK21, G1", "JDK25, G1"})
  void thePeakHasTheLinesOfTheHighestPhase(Jdk jdk, String collector) throws IOException {
    Profile profile = run(jdk, collector, BatchJob.class, 1_000, 2);
    for (Profile peak :
        List.of(profile.atPeak(), Profiles.read(folder.resolve("a.smlog")).atPeak())) {
      assertEquals(
          PEAK_BYTES, bytesUnder(peak, "sort"), 5.5 * Math.sqrt(PEAK_BYTES * INTERVAL_BYTES));
      assertEquals(0, bytesUnder(peak, "read"));
      assertEquals(profile.peakTime(), peak.peakTime());
    }
    assertEquals(0, bytesUnder(profile, "sort"));
  }

  private static Site siteOf(Profile profile, String type) {
    return profile.filter(site -> site.type().equals(type)).sites().get(0);
  }

  @ParameterizedTest
  @CsvSource({"JDK17, G1", "JDK21, Serial", "JDK25, Parallel"})
  void whatIsPromotedAndThenDiesComesFirst(Jdk jdk, String collector) throws Exception {
    Profile profile = run(jdk, collector, FourAges.class, 15);
    String report;
    try (Command command = Agents.statmem(folder, "report", "--lifetimes", "a.smlog")) {
      report = command.await().ok().out();
    }
    int line = siteOf(profile, "int[]").stack().get(0).lineNumber();
    assertTrue(
        report.matches("(?s)LIFETIMES: .*?  line\n[^\n]*FourAges.java:" + line + "\\)\n.*"),
        report);
    List<Long> millis =
        Stream.of("byte[]", "char[]", "int[]", "long[]")
            .map(
                type ->
                    siteOf(profile, type)
                        .lifetime(0.5)
                        .map(Duration::toMillis)
                        .orElse(Long.MAX_VALUE))
            .toList();
    assertEquals(millis.stream().sorted().distinct().toList(), millis, report);
    assertTrue(millis.get(2) >= 1_500 && millis.get(2) <= 6_000, report);
    assertEquals(Long.MAX_VALUE, millis.get(3), report);
  }
}
