package dev.statmem.tests.examples;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.examples.CountLifetimes;
import dev.statmem.examples.FindLostLeases;
import dev.statmem.examples.FollowARequest;
import dev.statmem.examples.ProfileH2;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
  private static void assertPrints(ChildJvm child, Class<?> example, String... texts) {
    String out = child.run(example.getName()).ok().out();
    for (String text : texts) {
      assertTrue(out.contains(text), () -> "No '" + text + "' in:\n" + out);
    }
  }

  @OnEachJdk
  void examplesPrintWhatTheDocsShow(Jdk jdk, @TempDir Path folder) {
    ChildJvm child = ChildJvm.on(jdk).in(folder).flags("-XX:TieredStopAtLevel=1");
    assertPrints(child, CountLifetimes.class, "1000 born, 400 survived, 600 died");
    assertPrints(
        child,
        FindLostLeases.class,
        "10 of 1000 connections not returned by dev.statmem.examples.FindLostLeases.checkOut");
    assertPrints(child, FollowARequest.class, "150 (150 to 150, 150 samples)");
  }

  @Test
  void theDemoPrintsSitesAndWritesAProfile(@TempDir Path folder) throws IOException {
    ChildJvm child = ChildJvm.on(Jdk.AT_HAND).in(folder).flags("-XX:TieredStopAtLevel=1");
    assertPrints(child, ProfileH2.class, "org.h2.mvstore", "checkout");
    assertTrue(Files.size(folder.resolve("h2.pb.gz")) > 1000);
  }
}
