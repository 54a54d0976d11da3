package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.Usage;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * Sampling in a 64 MB heap under generational ZGC, where AUTO may take JVMTI only from JDK 25 on.
 */
public final class ZgcScenarios {
  private static final int KIB = 1024;
  private static final int MIB = KIB * KIB;
  private static final int HEADER_BYTES = 16;

  static volatile Object kept;

  private ZgcScenarios() {}

  /** Starts as a user would. The scenarios are called afterwards, and so run woven. */
  public static void main(String[] args) throws Exception {
    churn(KIB, 1_000_000);
    for (int run = 0; run < 2; run++) {
      try (Sampler sampler = Statmem.start(SamplerOptions.defaults().withIntervalBytes(4 * KIB))) {
        Health health = sampler.snapshot().health();
        boolean woven = Runtime.version().feature() < 25;
        assertEquals(woven ? Engine.BYTECODE : Engine.JVMTI, health.engine());
        assertEquals(
            woven, health.notes().toString().contains("such as " + ZgcScenarios.class.getName()));
        aLateStartSeesOnlyWhatFollows(sampler);
        if (run == 0) {
          sampler.setIntervalBytes(16 * KIB);
          smallAndLargeArraysWeighTheSame(sampler);
          aSlowLeakGrowsAcrossExports(sampler);
          throwawayLoadersAreNamedAndCollected(sampler);
          clonesStayIntactOn32Threads(sampler);
          sampler.setIntervalBytes(512 * KIB);
          largeArraysChurnInATightHeap(sampler);
          assertEquals(0, sampler.snapshot().health().failures());
        }
      }
    }
  }

  private static void churn(int sizeBytes, int count) {
    for (int i = 0; i < count; i++) {
      kept = new byte[sizeBytes - HEADER_BYTES];
    }
  }

  private static Usage churned(Sampler sampler, int sizeBytes, int count) {
    Profile before = sampler.snapshot();
    churn(sizeBytes, count);
    return in("churn", sampler.snapshot().since(before));
  }

  private static Usage in(String method, Profile profile) {
    return profile
        .filter(site -> !site.stack().isEmpty() && site.stack().get(0).methodName().equals(method))
        .heap();
  }

  /** Six sigma fails twice in a billion runs. The 0.1% is for rounding where sigma is near 0. */
  private static void assertNear(double truth, Estimate estimate) {
    assertTrue(estimate.standardError() < 0.1 * truth, estimate::toString);
    assertEquals(truth, estimate.value(), 6 * estimate.standardError() + 0.001 * truth);
  }

  private static void export(Profile profile) throws IOException {
    Profiles.write(profile, Format.PPROF, OutputStream.nullOutputStream());
  }

  private static void aLateStartSeesOnlyWhatFollows(Sampler sampler) {
    churn(64, 5 * MIB / 64);
    Estimate bytes = in("churn", sampler.snapshot()).allocatedBytes();
    assertNear(5 * MIB, bytes);
    assertEquals(1_280, (double) bytes.sampleCount(), 6 * Math.sqrt(1_280));
  }

  private static void smallAndLargeArraysWeighTheSame(Sampler sampler) {
    for (int sizeBytes : new int[] {KIB, 256 * KIB}) {
      int count = 64 * MIB / sizeBytes;
      Usage usage = churned(sampler, sizeBytes, count);
      assertNear(64 * MIB, usage.allocatedBytes());
      assertNear(count, usage.allocatedObjects());
    }
  }

  private static void aSlowLeakGrowsAcrossExports(Sampler sampler) throws IOException {
    List<byte[]> leak = new ArrayList<>();
    for (int step = 0; step < 20; step++) {
      for (int i = 0; i < 400; i++) {
        leak.add(new byte[KIB - HEADER_BYTES]);
      }
      export(sampler.snapshot());
    }
    Estimate live = in("aSlowLeakGrowsAcrossExports", sampler.snapshotAfterGc()).liveBytes();
    assertNear((double) leak.size() * KIB, live);
  }

  private static void throwawayLoadersAreNamedAndCollected(Sampler sampler) throws Exception {
    byte[] classFile =
        ClassFiles.withRun("Throwaway", Opcodes.V17, code -> ClassFiles.shortArrays(code, 100));
    List<WeakReference<Object>> loaders = new ArrayList<>();
    for (int i = 0; i < 2_000; i++) {
      loaders.add(runOnce(classFile));
      if (i % 500 == 0) {
        export(sampler.snapshot());
      }
    }
    Profile named =
        sampler
            .snapshotAfterGc()
            .filter(site -> site.stack().stream().anyMatch(f -> f.className().equals("Throwaway")))
            .filter(site -> site.type().equals("short[]"));
    assertNear(2_000 * 100, named.heap().allocatedObjects());
    for (int i = 0; i < 5 && !loaders.stream().allMatch(loader -> loader.refersTo(null)); i++) {
      sampler.snapshotAfterGc();
    }
    assertEquals(0, loaders.stream().filter(loader -> !loader.refersTo(null)).count());
  }

  private static WeakReference<Object> runOnce(byte[] classFile) throws Exception {
    Class<?> throwaway = ClassFiles.load("Throwaway", classFile);
    throwaway.getMethod("run").invoke(null);
    return new WeakReference<>(throwaway.getClassLoader());
  }

  private static final class Sheep implements Cloneable {
    final long[] wool;

    Sheep(long mark) {
      wool = new long[] {mark};
    }

    Sheep twin() throws CloneNotSupportedException {
      return (Sheep) clone();
    }
  }

  /** Each copy counts, though the JVM may post no event for one. */
  private static void clonesStayIntactOn32Threads(Sampler sampler) throws Exception {
    int clonesPerThread = 200_000;
    Callable<Void> breed =
        () -> {
          Sheep[] flock = new Sheep[1_000];
          for (int i = 0; i < clonesPerThread; i++) {
            Sheep old = flock[i % flock.length];
            assertEquals(i - flock.length, old == null ? i - flock.length : old.wool[0]);
            flock[i % flock.length] = new Sheep(i).twin();
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(32);
    try {
      for (Future<Void> done : pool.invokeAll(Stream.generate(() -> breed).limit(32).toList())) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
    Profile twins =
        sampler
            .snapshot()
            .filter(site -> site.stack().stream().anyMatch(f -> f.methodName().equals("twin")));
    assertNear(32.0 * clonesPerThread, twins.heap().allocatedObjects());
  }

  private static void largeArraysChurnInATightHeap(Sampler sampler) {
    assertNear(2_000.0 * MIB, churned(sampler, MIB, 2_000).allocatedBytes());
    assertNear(1_200.0 * MIB, churned(sampler, 6 * MIB, 200).allocatedBytes());
  }
}
