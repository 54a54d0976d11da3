package dev.statmem.tests.holders;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** What a cut frees, and the heap that is older than sampling. Each leaves the heap empty. */
public final class RetainedScenarios {
  private static final long INTERVAL_BYTES = 512 * KIB;

  private RetainedScenarios() {}

  @SuppressWarnings("UnusedVariable") // Reflection and the search read them.
  static final class Held {
    static Object f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11;
    static final int COUNT = 12;

    private Held() {}

    static Object get(int field) throws ReflectiveOperationException {
      return Held.class.getDeclaredField("f" + field).get(null);
    }

    static void set(int field, Object value) throws ReflectiveOperationException {
      Held.class.getDeclaredField("f" + field).set(null, value);
    }

    static void clear() throws ReflectiveOperationException {
      for (int field = 0; field < COUNT; field++) {
        set(field, null);
      }
    }
  }

  private static SamplerOptions options() {
    return Scenarios.options().withLeakWatch(false);
  }

  private static List<Object> arrays(long bytes) {
    List<Object> list = new ArrayList<>();
    Kit.keep(list, bytes, 16 * KIB);
    return list;
  }

  private static Holder holderAt(Profile profile, String root) {
    return profile.sites().stream()
        .flatMap(site -> site.holders().stream())
        .filter(holder -> holder.path().get(0).equals(root) && holder.cut().isPresent())
        .findFirst()
        .orElseThrow(() -> new AssertionError(root + " has no cut in\n" + text(profile)));
  }

  /** The lists' own arrays are under a thousandth of what they hold. */
  private static void assertWeighs(double trueBytes, Holder holder, Estimate estimate) {
    double sigma = Math.sqrt((trueBytes + KIB) * holder.clearing().intervalBytes());
    double oneMore = 5 * holder.clearing().intervalBytes();
    assertEquals(
        trueBytes, estimate.value(), 5 * sigma + oneMore + trueBytes / 1000, holder.toString());
  }

  private static String text(Profile profile) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      Profiles.write(profile, Format.TEXT, text);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return text.toString(UTF_8);
  }

  private static void fillCaches() {
    List<Object> shared = arrays(200 * MIB);
    List<Object> first = arrays(20 * MIB);
    List<Object> second = arrays(60 * MIB);
    first.addAll(shared);
    second.addAll(shared);
    Held.f0 = first;
    // One step further from its root, so that the first gets the paths to what they share.
    Held.f1 = new PathScenarios.Box(second);
  }

  public static void twoCachesFreeOnlyWhatTheyDoNotShare() throws Exception {
    Path log = Files.createTempFile("caches", ".smlog");
    Path json = Files.createTempFile("caches", ".json");
    Files.delete(log);
    Profile profile;
    try (Sampler sampler = Statmem.start(options().withLog(log))) {
      fillCaches();
      profile = sampler.snapshotWithHolders();
    }
    Profiles.write(profile, json);
    for (Profile read : List.of(profile, Profiles.read(json), Profiles.read(log))) {
      Holder first = holderAt(read, "static Held.f0");
      Holder second = holderAt(read, "static Held.f1");
      assertEquals("static Held.f0", first.cut().orElseThrow());
      assertEquals("Box.content", second.cut().orElseThrow());
      assertWeighs(20 * MIB, first, first.retainedBytes().orElseThrow());
      assertWeighs(200 * MIB, first, first.sharedBytes().orElseThrow());
      assertWeighs(60 * MIB, second, second.retainedBytes().orElseThrow());
      assertEquals(0, second.sharedBytes().orElseThrow().value());
      String report = text(read);
      assertTrue(
          report.matches(
              "(?s).*clearing Box.content frees [56]\\d.*clearing static Held.f0 frees [12]\\d"
                  + ".*Shared bytes.*shared by static Held.f0\n"
                  + " +and static Held.f1 -> Box.content -> ArrayList\n.*"),
          report);
    }
    Files.delete(log);
    Files.delete(json);
    Held.clear();
  }

  /** Trees of arrays under each field, with edges at random within and between them. */
  private static void buildGraph(Random random) throws ReflectiveOperationException {
    List<Object[]> all = new ArrayList<>();
    for (int field = 0; field < Held.COUNT; field++) {
      List<Object[]> tree = new ArrayList<>();
      for (int i = 0, count = 2_000 + random.nextInt(10_000); i < count; i++) {
        tree.add(new Object[] {null, null, null, new byte[8 * random.nextInt(200)]});
        if (i > 0) {
          tree.get((i - 1) / 2)[(i - 1) % 2] = tree.get(i);
        }
      }
      Held.set(field, tree.get(0));
      all.addAll(tree);
    }
    for (int i = 200 + random.nextInt(8_000); i > 0; i--) {
      int from = random.nextInt(all.size());
      int near = Math.floorMod(from + random.nextInt(2_000) - 1_000, all.size());
      Object[] to = all.get(random.nextBoolean() ? near : random.nextInt(all.size()));
      // An edge to a large subtree would soon make everything shared.
      all.get(from)[2] = depth(to) < 6 || random.nextInt(20) == 0 ? to : null;
    }
  }

  private static int depth(Object[] node) {
    return node == null ? 0 : 1 + depth((Object[]) node[0]);
  }

  /** It needs compressed references. */
  private static long reachableBytes(int withoutField) throws ReflectiveOperationException {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> open = new ArrayDeque<>();
    for (int field = 0; field < Held.COUNT; field++) {
      if (field != withoutField) {
        open.add(Held.get(field));
      }
    }
    long bytes = 0;
    while (!open.isEmpty()) {
      Object next = open.pop();
      if (next instanceof Object[] node && seen.add(node)) {
        bytes += 32 + 16 + ((byte[]) node[3]).length;
        for (int i = 0; i < 3; i++) {
          if (node[i] != null) {
            open.push(node[i]);
          }
        }
      }
    }
    return bytes;
  }

  public static void randomGraphsAgreeWithAnExactComputation() throws Exception {
    for (int seed = 1; seed <= Integer.getInteger("graphs", 2); seed++) {
      try (Sampler sampler = Statmem.start(options().withIntervalBytes(16 * KIB))) {
        buildGraph(new Random(seed));
        Profile profile = sampler.snapshotWithHolders();
        long allBytes = reachableBytes(-1);
        for (int field = 0; field < Held.COUNT; field++) {
          Holder holder = holderAt(profile, "static Held.f" + field);
          assertEquals(holder.path().get(0), holder.cut().orElseThrow(), "seed " + seed);
          assertWeighs(
              (double) (allBytes - reachableBytes(field)),
              holder,
              holder.retainedBytes().orElseThrow());
        }
      }
      Held.clear();
    }
  }

  private static Estimate heldBy(Profile profile, String root, Predicate<Site> among) {
    return profile
        .filter(among)
        .filter(site -> !site.holders().isEmpty() && site.type().equals("byte[]"))
        .sites()
        .stream()
        .flatMap(site -> site.holders().stream())
        .filter(holder -> holder.path().get(0).equals(root))
        .map(Holder::liveBytes)
        .reduce((one, other) -> one.value() > other.value() ? one : other)
        .orElseThrow(() -> new AssertionError(root + " is missing in\n" + text(profile)));
  }

  @SuppressWarnings("unchecked")
  public static void theOlderHeapIsExplainedAndCountedOnce() throws Exception {
    Held.f0 = arrays(100 * MIB);
    Held.f1 = arrays(60 * MIB);
    Kit.churn(50 * MIB, KIB);
    try (Sampler sampler = Statmem.start(options())) {
      Profile before = sampler.snapshot();
      ((List<Object>) Held.f1).addAll(arrays(60 * MIB));
      Held.f2 = arrays(60 * MIB);
      Profile profile = sampler.snapshotWithHolders();

      // The noise is that of the 120 MiB that were sampled, which any of these may take over.
      double tolerance = 5 * Math.sqrt(120.0 * MIB * INTERVAL_BYTES) + 3 * MIB;
      Predicate<Site> prior = Site::allocatedBeforeSampling;
      assertEquals(100 * MIB, heldBy(profile, "static Held.f0", prior).value(), tolerance);
      assertEquals(60 * MIB, heldBy(profile, "static Held.f1", prior).value(), tolerance);
      // The walk's own sample sets the total. The JDK and the tests have up to 8 MiB.
      assertEquals(
          284 * MIB,
          profile.heap().liveBytes().value(),
          5 * Math.sqrt(280.0 * MIB * 64 * KIB) + 4 * MIB);
      Holder mixed = holderAt(profile, "static Held.f1");
      assertWeighs(120 * MIB, mixed, mixed.retainedBytes().orElseThrow());

      assertEquals(0, profile.filter(prior).heap().allocatedBytes().value());
      assertTrue(profile.filter(prior).sites().stream().allMatch(site -> site.stack().isEmpty()));
      assertFalse(profile.since(before).sites().stream().anyMatch(prior));
      assertFalse(sampler.snapshot().sites().stream().anyMatch(prior));
      assertTrue(text(profile).contains("from byte[] (allocated before sampling)"), text(profile));
      Path json = Files.createTempFile("prior", ".json");
      Profiles.write(profile, json);
      assertEquals(profile, Profiles.read(json));
      Files.delete(json);
    }
    Held.clear();
  }

  private static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();

  public static void aPoolsThreadsAreCutAlike() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4, work -> new Thread(work, "cutter-1"));
    try (Sampler sampler = Statmem.start(options())) {
      for (int i = 0; i < 4; i++) {
        pool.submit(() -> CONTEXT.set(arrays(10 * MIB))).get();
      }
      Holder holder = holderAt(sampler.snapshotWithHolders(), "thread \"cutter-*\"");
      assertEquals("ThreadLocal in static RetainedScenarios.CONTEXT", holder.cut().orElseThrow());
      assertWeighs(40 * MIB, holder, holder.retainedBytes().orElseThrow());
    } finally {
      pool.shutdown();
      assertTrue(pool.awaitTermination(1, TimeUnit.MINUTES));
    }
  }

  static final class Session {
    final Map<Integer, Object> attributes = new HashMap<>();
  }

  private static void fillSessions() {
    List<Session> sessions = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      sessions.add(new Session());
      sessions.get(i).attributes.put(i, arrays(256 * KIB));
    }
    Session heavy = new Session();
    heavy.attributes.put(0, arrays(40 * MIB).toArray());
    Held.f0 = sessions;
    Held.f1 = Map.of(1, heavy, 2, "light");
  }

  public static void theCutIsTheLastFieldThatAllShare() throws Exception {
    try (Sampler sampler = Statmem.start(options())) {
      fillSessions();
      Profile profile = sampler.snapshotWithHolders();
      Holder spread = holderAt(profile, "static Held.f0");
      Holder single = holderAt(profile, "static Held.f1");
      assertEquals("static Held.f0", spread.cut().orElseThrow());
      assertEquals("Session.attributes", single.cut().orElseThrow());
      assertWeighs(25 * MIB, spread, spread.retainedBytes().orElseThrow());
      assertWeighs(40 * MIB, single, single.retainedBytes().orElseThrow());
    }
    Held.clear();
  }
}
