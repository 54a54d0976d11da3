package dev.statmem.tests.offheap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Timeline;
import dev.statmem.Verdict;
import dev.statmem.examples.workloads.EchoClient;
import dev.statmem.examples.workloads.EchoServer;
import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verdicts on memory outside the heap, in programs that are left alone for some seconds. */
@MatrixOnly
class OffHeapVerdictTest {
  private static final String UNEXPLAINED = "neither the heap nor a tracked kind explains";

  @TempDir Path folder;

  /** Returns the profile that a server leaves after some traffic. */
  private Profile echo(Jdk jdk, Netty netty, int forgetOneIn, String options) throws Exception {
    try (Command server =
        netty
            .jvm(jdk, folder, "out=a.json,log=a.smlog,interval=64k" + options)
            .flags("-XX:MaxDirectMemorySize=2g")
            .start(EchoServer.class.getName(), forgetOneIn)) {
      int port = Integer.parseInt(server.awaitOutput(" is the port").replaceAll("\\D", ""));
      try (EchoClient client = new EchoClient(port, 16 << 10)) {
        // At least 80,000 messages, of which 800 are lost.
        double messages = 0;
        for (int seconds = 0; seconds < 10 || messages < 80_000; seconds++) {
          messages += client.run(1000);
        }
      }
      server.process().toHandle().destroy();
      server.await();
    }
    return Profiles.read(folder.resolve("a.json"));
  }

  @ParameterizedTest
  @CsvSource({"JDK17, V4_1", "JDK21, V4_1_UNSAFE", "JDK25, V4_2"})
  void anEchoServerThatForgetsAReleaseGrows(Jdk jdk, Netty netty) throws Exception {
    Verdict verdict = echo(jdk, netty, 100, "").verdict();
    assertTrue(
        verdict.toString().matches("GROWING: [^(]*\\([^)]*\\) in [\\w ]*resource bytebuf from .*"),
        verdict::toString);
    Site site = verdict.growingSites().get(0);
    assertTrue(site.stack().toString().contains("NioByteUnsafe.read"), site.stack()::toString);
    assertFalse(verdict.toString().contains(UNEXPLAINED), verdict::toString);
    assertEquals(verdict.toString(), Profiles.read(folder.resolve("a.smlog")).verdict().toString());
  }

  @Test
  void theMendedServerIsSteady() throws Exception {
    Verdict verdict = echo(Jdk.JDK25, Netty.V4_2, 0, ",mark-every=500ms").verdict();
    assertEquals(Verdict.Kind.STEADY, verdict.kind(), verdict::toString);
    assertFalse(verdict.toString().contains(UNEXPLAINED), verdict::toString);
  }

  /** Loses 20 MiB a second by the clock, where no Java code can see it. */
  public static final class Malloc {
    static final int BYTES_PER_MILLI = 20 << 10;

    static native void lose(long sizeBytes);

    public static void main(String[] args) throws InterruptedException {
      System.load(args[0]);
      long startNanos = System.nanoTime();
      for (long lost = 0; lost < 10_000; Thread.sleep(20)) {
        long due = (System.nanoTime() - startNanos) / 1_000_000;
        lose((due - lost) * BYTES_PER_MILLI);
        lost = due;
      }
    }
  }

  @EnabledOnOs(OS.LINUX)
  @ParameterizedTest
  @CsvSource({"JDK17, -XX:+UseG1GC", "JDK21, -XX:+UseSerialGC", "JDK25, -XX:+UseZGC"})
  void aLeakInCIsUnexplainedGrowth(Jdk jdk, String collector) throws Exception {
    Path source = folder.resolve("lose.c");
    Files.writeString(
        source,
        """
        #include <stdlib.h>
        #include <string.h>
        void *volatile last;
        void Java_dev_statmem_tests_offheap_OffHeapVerdictTest_00024Malloc_lose(
            void *env, void *type, long size) {
          last = memset(malloc(size), 1, size);
        }
        """);
    Path library = folder.resolve("liblose.so");
    Command.run(Tools.program("cc"), "-shared", "-fPIC", "-o", library, source).ok();
    Agents.jvm(jdk, folder)
        .flags(collector, Agents.flag("out=a.json,log=a.smlog"))
        .run(Malloc.class.getName(), library)
        .ok();
    for (String file : List.of("a.json", "a.smlog")) {
      Verdict verdict = Profiles.read(folder.resolve(file)).verdict();
      assertTrue(verdict.toString().contains(UNEXPLAINED), verdict::toString);
      // A reading is up to 0.5 s old, and the pace is taken over about 5 s.
      double truePace = 60_000.0 * Malloc.BYTES_PER_MILLI;
      assertEquals(truePace, verdict.unexplainedBytesPerMinute().orElseThrow(), 0.35 * truePace);
    }
    List<Timeline.Point> points = Profiles.read(folder.resolve("a.json")).timeline().points();
    assertTrue(points.get(points.size() - 1).residentBytes().orElseThrow() > 150 << 20);
  }

  /** Runs until a point has had a reading. */
  public static final class Waits {
    public static void main(String[] args) throws InterruptedException {
      while (!Statmem.current()
          .orElseThrow()
          .snapshot()
          .verdict()
          .toString()
          .contains("resident")) {
        Thread.sleep(200);
      }
    }
  }

  @Test
  void anotherSystemSaysThatItDoesNotKnow() throws Exception {
    Files.createFile(Files.createDirectories(folder.resolve("proc/self")).resolve("status"));
    Agents.jvm(Jdk.AT_HAND, folder)
        .flags("-Dstatmem.test.root=" + folder, Agents.flag("out=a.json"))
        .run(Waits.class.getName())
        .ok();
    Profile profile = Profiles.read(folder.resolve("a.json"));
    assertTrue(
        profile.verdict().toString().endsWith("is not known on this system."),
        profile.verdict()::toString);
    assertTrue(
        profile.timeline().points().stream().allMatch(point -> point.residentBytes().isEmpty()));
  }
}
