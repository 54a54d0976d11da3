package dev.statmem.tests.watch;

import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchTest {
  @BeforeAll
  static void requireShim() {
    Tools.requireShim();
  }

  private static void passes(Jdk jdk, String flags, String scenario) {
    ChildJvm.on(jdk)
        .flags("-XX:TieredStopAtLevel=1")
        .flags(flags.split(" ", -1))
        .passes(WatchScenarios.class, scenario);
  }

  @OnEachJdk
  void g1IsLeftAsItWas(Jdk jdk) {
    passes(
        jdk,
        "-XX:+UseG1GC -Xms160m -Xmx1g -Xmn128m -XX:-G1UseAdaptiveIHOP -XX:InitiatingHeapOccupancyPercent=100",
        "roundsLeaveTheHeapAndTheFlagsAsTheyWere");
  }

  @OnEachJdk
  void largeArraysHaveTrueLiveFigures(Jdk jdk) {
    passes(jdk, "-XX:+UseG1GC -Xmx256m", "deadLargeArraysStayWithinTheHeapInUse");
    passes(
        jdk, "-XX:+UseG1GC -Xms1g -Xmx1g -Xmn32m", "keptLargeArraysAreLiveAfterYoungCollections");
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:+UseG1GC -Xmx24m, flagsComeBackAfterTheHeapRanOutInARound",
    "JDK21, -XX:+UseG1GC -Xmx24m, flagsComeBackAfterTheHeapRanOutInARound",
    "JDK17, -XX:+UseG1GC, itIsOffOnRequestAndWithoutLiveSamples",
    "JDK17, -XX:+UseG1GC -Xmn256m -XX:-G1PeriodicGCInvokesConcurrent -Dwhy=G1, whereNoRoundCanBeHadTheVerdictSaysWhy",
    "JDK21, -XX:+UseParallelGC -Xmn256m -XX:+DisableExplicitGC -Dwhy=forbids, whereNoRoundCanBeHadTheVerdictSaysWhy",
    "JDK21, -XX:+UseZGC -XX:+DisableExplicitGC -Dwhy=forbids, whereNoRoundCanBeHadTheVerdictSaysWhy",
    "JDK25, -XX:+UseShenandoahGC -Xms2g -Dwhy=soft, whereNoRoundCanBeHadTheVerdictSaysWhy",
    "JDK21, -XX:+UseSerialGC -Xms1g, aLargeHeapGetsNoFullCollection",
    "JDK17, -XX:+UseG1GC -XX:+DisableExplicitGC, aForcedCollectionMakesNoMBeanServer",
    "JDK25, -XX:+UseZGC -XX:+DisableExplicitGC, aForcedCollectionMakesNoMBeanServer",
    "JDK21, -XX:+UseShenandoahGC -Xmx256m, aMarkThatClearsSoftReferencesIsNoFullHeap",
    "JDK25, -XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational -Xmx64m -XX:+DisableExplicitGC, anotherCycleIsNotTakenForOurs",
    "JDK25, -XX:+UseZGC -Xmx2g -XX:ZCollectionInterval=1, zgcGivesATruePaceAndNoFigureThatItCannotKnow",
    "JDK21, -XX:+UseG1GC -Xms256m -Xmx256m -XX:+DisableExplicitGC, aSpikeGetsAProfileAndNoFullCollection",
  })
  void theHostIsSpared(Jdk jdk, String flags, String scenario) {
    passes(jdk, flags, scenario);
  }
}
