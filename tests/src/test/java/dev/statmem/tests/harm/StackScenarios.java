package dev.statmem.tests.harm;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.contract.Stall;
import dev.statmem.tests.harness.Scenarios;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

public final class StackScenarios {
  private StackScenarios() {}

  static final class Begin {
    static final Object LOADED = new Object();
  }

  static final class End {
    static final Object LOADED = new Object();
  }

  /**
   * Takes the callback through known and new stacks, large objects, collections and a full queue.
   */
  static void allocateBetweenMarkers() {
    Kit.churn(KIB, KIB);
    System.gc();
    Sampler sampler = Statmem.start(Scenarios.options());
    sampler.setRegionIntervalBytes("exact", 0);
    try (Region region = Statmem.region("exact")) {
      Kit.sink = Begin.LOADED;
      Kit.churn(2 * MIB, 32);
      System.gc();
      Kit.churn(256 * MIB, 4 * MIB);
      Kit.sink = End.LOADED;
    }
  }

  static void cutStacksAreMarked() {
    Sampler sampler = Kit.sampler(0);
    Profile before = sampler.snapshot();
    itemAt(10);
    itemAt(1500);
    Profile profile = sampler.snapshot();
    sampler.setIntervalBytes(512 * KIB);
    List<Site> sites = Kit.itemsOf(profile.since(before)).sites();
    assertEquals(2, sites.size());
    for (Site site : sites) {
      assertEquals("items", site.stack().get(0).methodName());
      assertEquals(site.stack().size() > 100, site.stackTruncated());
      assertEquals(
          site.stackTruncated(),
          !site.stack().get(site.stack().size() - 1).methodName().equals("main"));
    }
    assertTrue(Kit.counter(profile, "truncatedStacks") > 0);
  }

  private static void itemAt(int depth) {
    if (depth == 0) {
      Kit.items(1);
    } else {
      itemAt(depth - 1);
    }
  }

  static void jfrLogsNoException() throws Exception {
    Sampler sampler = Kit.sampler(512 * KIB);
    Path file = Files.createTempFile("statmem-test", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.JavaExceptionThrow");
      recording.start();
      sampler.setIntervalBytes(4 * KIB);
      Kit.churn(4 * MIB, 128);
      sampler.setIntervalBytes(512 * KIB);
      Kit.sink = new IllegalStateException("the only one");
      recording.stop();
      recording.dump(file);
      List<String> thrown =
          RecordingFile.readAllEvents(file).stream()
              .map(event -> event.getClass("thrownClass").getName())
              .toList();
      assertTrue(thrown.contains(IllegalStateException.class.getName()));
      assertFalse(
          thrown.stream().anyMatch(name -> name.startsWith("dev.statmem")), thrown::toString);
    } finally {
      Files.delete(file);
    }
  }

  /** Defined anew by each throwaway loader. */
  public static final class Plugin implements Runnable {
    @Override
    public void run() {
      Kit.sink = new Plugin[4096];
      Kit.sink = null;
    }
  }

  private static final class Throwaway extends ClassLoader {
    Runnable define(byte[] code) throws ReflectiveOperationException {
      return (Runnable) defineClass(null, code, 0, code.length).getConstructor().newInstance();
    }
  }

  static void throwawayLoadersAreCollected() throws Exception {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(16 * KIB));
    byte[] code;
    try (InputStream in = StackScenarios.class.getResourceAsStream("StackScenarios$Plugin.class")) {
      code = in.readAllBytes();
    }
    List<WeakReference<Object>> loaders = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      Throwaway loader = new Throwaway();
      loader.define(code).run();
      loaders.add(new WeakReference<>(loader));
      if (i % 500 == 0) {
        Profiles.write(sampler.snapshotAfterGc(), Format.PPROF, OutputStream.nullOutputStream());
      }
    }
    sampler.snapshot();
    Profile profile =
        sampler.snapshotAfterGc().filter(site -> site.type().equals(Plugin.class.getName() + "[]"));
    assertTrue(loaders.stream().filter(loader -> !loader.refersTo(null)).count() <= 1);
    assertEquals(1, profile.sites().size());
    assertEquals(Plugin.class.getName(), profile.sites().get(0).stack().get(0).className());
    Kit.assertNear(5000 * (16 + 4 * 4096), profile.heap().allocatedBytes(), 16 * KIB);
  }

  static void fullQueueKeepsTheTotal() throws ReflectiveOperationException {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(KIB));
    try (Stall stall = new Stall(sampler);
        Region region = Statmem.region("flood")) {
      Kit.churn(64 * MIB, 128);
      sampler.setIntervalBytes(0);
      Kit.items(100);
      sampler.setIntervalBytes(KIB);
    }
    Profile profile = sampler.snapshot();
    Kit.assertNear(64 * MIB, profile.heap().allocatedBytes(), KIB);
    assertEquals("(lost samples)", profile.sites().get(0).type());
    assertTrue(profile.health().lostSamples() > 10_000 && profile.health().inexact());
    Estimate flood = profile.inRegion("flood").heap().allocatedBytes();
    assertTrue(flood.value() < 32 * MIB && flood.high() > 60 * MIB, flood::toString);
  }
}
