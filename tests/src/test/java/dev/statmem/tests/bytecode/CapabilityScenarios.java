package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import java.io.IOException;
import one.profiler.AsyncProfiler;

/** Sharing a JVM with async-profiler, which wants the same one sampling capability. */
public final class CapabilityScenarios {
  static volatile Object kept;

  private CapabilityScenarios() {}

  private static void allocate() {
    for (int i = 0; i < 100_000; i++) {
      kept = new short[500];
    }
  }

  public static void asyncProfilerWorksAfterUsAndWeFallBackBesideIt() throws IOException {
    try (Sampler sampler = Statmem.start()) {
      assertEquals(Engine.JVMTI, sampler.snapshot().health().engine());
    }

    AsyncProfiler other = AsyncProfiler.getInstance();
    other.execute("start,alloc=64k");
    SamplerOptions byName = SamplerOptions.defaults().withEngine(Engine.JVMTI);
    assertThrows(IllegalStateException.class, () -> Statmem.start(byName));
    try (Sampler sampler = Statmem.start()) {
      allocate();
      Profile profile = sampler.snapshot();
      assertEquals(Engine.BYTECODE, profile.health().engine());
      assertTrue(profile.health().notes().toString().contains("async-profiler"));
      // About 190 samples are expected.
      assertTrue(profile.sites().stream().anyMatch(site -> site.type().equals("short[]")));
    }
    assertTrue(other.execute("collapsed").contains("CapabilityScenarios.allocate"));
    other.stop();
  }
}
