package dev.statmem.tests.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** The kinds {@code class} and {@code thread}. They run under the agent. */
public final class KindScenarios {
  private static final List<Object> KEPT = new ArrayList<>();
  private static final List<Object> PLUGINS = new ArrayList<>();

  private KindScenarios() {}

  private static Sampler sampler() {
    return Statmem.current().orElseThrow();
  }

  static Profile under(Profile profile, String method) {
    return profile.filter(
        site -> site.stack().stream().anyMatch(frame -> frame.methodName().equals(method)));
  }

  private static void defineSome() throws IllegalAccessException {
    byte[] hidden = Generated.file(Generated.class.getName().replace('.', '/') + "Hidden");
    for (int i = 0; i < 200; i++) {
      Class<?> named = new Generated().define(i);
      Class<?> unnamed = MethodHandles.lookup().defineHiddenClass(hidden, false).lookupClass();
      if (i % 4 == 0) {
        KEPT.addAll(List.of(named, unnamed));
      }
    }
  }

  public static void aClassIsLiveUntilItIsUnloaded() throws IllegalAccessException {
    sampler().setResourceIntervalBytes("class", 0);
    try (Region unused = Statmem.region("rules")) {
      defineSome();
    }
    sampler().clearResourceInterval("class");
    Profile profile = sampler().snapshotAfterGc().inRegion("rules");
    for (String type : List.of("shop.Rule*", Generated.class.getName() + "Hidden")) {
      List<Site> sites = profile.filter(site -> site.type().equals(type)).sites("class");
      assertEquals(1, sites.size(), () -> profile.sites("class").toString());
      assertEquals(200, sites.get(0).usage().allocatedObjects().value());
      assertEquals(50, sites.get(0).usage().liveObjects().value());
      assertTrue(sites.get(0).stack().toString().contains("defineSome"));
    }
  }

  private static long metaspaceBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().equals("Metaspace"))
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  private static void leakClasses(int count) throws InterruptedException {
    Generated loader = new Generated();
    KEPT.add(loader);
    for (int i = 0; i < count; i++) {
      loader.define(i);
      Thread.sleep(i % 10 == 0 ? 1 : 0);
    }
  }

  static void sizesComeToMatchMetaspace() throws InterruptedException {
    leakClasses(20_000);
    sampler().setResourceIntervalBytes("class", 4_096);
    Profile before = sampler().snapshot();
    long trueBytes = -metaspaceBytes();
    leakClasses(10_000);
    trueBytes += metaspaceBytes();
    double bytes = sampler().snapshot().since(before).resource("class").allocatedBytes().value();
    // Five sigma of the sampling is 14%, and the scale may be off by a fifth.
    assertEquals((double) trueBytes, bytes, 0.34 * trueBytes);
  }

  static void leakedClassesGrowButTheProgramsOwnDoNot() throws Exception {
    for (int round = 0; round < 8; round++) {
      leakClasses(3_000);
      Statmem.mark("round");
    }
    Verdict verdict = sampler().snapshot().verdict();
    assertTrue(
        verdict
            .toString()
            .matches("GROWING: [^.]*(\\.\\d[^.]*)* resource class .*Generated.define.*"),
        verdict::toString);
    assertFalse(verdict.growingSites().toString().contains("junit"), verdict::toString);
  }

  /** It needs a sampler without the agent. */
  static void theJvmsCountsServeWithoutTheKinds() throws Exception {
    try (Sampler sampler = Statmem.start()) {
      while (sampler.snapshot().history().points().stream().noneMatch(at -> at.isTick())) {
        Thread.sleep(100);
      }
      for (int round = 0; round < 8; round++) {
        if (System.getProperty("kind").equals("class")) {
          leakClasses(3_000);
        } else {
          park(10, new Semaphore(0));
        }
        Statmem.mark("round");
      }
      Verdict verdict = sampler.snapshot().verdict();
      assertEquals(Verdict.Kind.GROWING, verdict.kind(), verdict::toString);
      assertEquals(List.of(System.getProperty("kind")), verdict.growingResourceKinds());
    }
  }

  private static void deploy() {
    Generated loader = new Generated();
    for (int i = 0; i < 100; i++) {
      loader.define(i);
    }
    PLUGINS.add(loader);
  }

  public static void leakedLoadersAreCounted() {
    sampler().setResourceIntervalBytes("class", 0);
    for (int i = 0; i < 40; i++) {
      deploy();
    }
    sampler().clearResourceInterval("class");
    Site site =
        under(sampler().snapshotWithHolders(), "deploy").sites("class").stream()
            .filter(one -> one.type().equals("shop.Rule*"))
            .findFirst()
            .orElseThrow();
    Holder holder = site.holders().get(0);
    assertEquals(
        "static KindScenarios.PLUGINS -> ArrayList -> loader Generated", holder.toString());
    assertEquals(40, holder.clearing().loaders());
    assertEquals(site.usage().liveBytes().value(), holder.retainedBytes().orElseThrow().value(), 1);
  }

  private static List<Thread> park(int count, Semaphore gate) {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(new Thread(null, gate::acquireUninterruptibly, "parked", 2 << 20));
      threads.get(i).setDaemon(true);
      threads.get(i).start();
    }
    return threads;
  }

  public static void aThreadIsLiveUntilItEnds() throws InterruptedException {
    Semaphore stays = new Semaphore(0);
    park(30, stays);
    // These end at once, and are kept from being collected.
    List<Thread> brief = park(300, new Semaphore(300));
    for (Thread thread : brief) {
      thread.join();
    }
    KEPT.add(brief);
    Usage usage = under(sampler().snapshot(), "park").resource("thread");
    stays.release(30);
    assertEquals(330, usage.allocatedObjects().value(), 1e-6);
    assertEquals(30 << 21, usage.liveBytes().value(), 1);
  }
}
