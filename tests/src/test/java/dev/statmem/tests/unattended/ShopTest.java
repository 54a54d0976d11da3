package dev.statmem.tests.unattended;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the example shop as a fat jar under the agent, with no mark. The JDKs take turns. */
@MatrixOnly
@Timeout(400)
class ShopTest {
  /** A run takes up to a minute and a half, so only some are made without this. */
  private static final boolean ALL = Boolean.getBoolean("shop.all");

  private static final Path JAR = Tools.root().resolve("examples/shop/target/shop.jar");

  /** At this interval a leak of 20 MB has 75 samples. */
  private static final String OPTIONS =
      "out=app.json,out=app.txt,log=app.smlog,holders=true,holders-pause=1m,interval=256k";

  /**
   * So a leak takes about 1 MB a second on any machine. Nothing holds the program back, and at ten
   * times that it could die before a search has been written.
   */
  private static final int LEAKING_CHECKOUTS_PER_SECOND = 250;

  /** Each leak, with patterns for its line and its holder. */
  enum Leak {
    LISTENER("Basket.<init>", "\\(Spring beans\\) -> .*PriceAlerts.listeners"),
    THREAD_LOCAL("AuditTrail.note", "thread \"http-nio.*exec-\\*\" .* static AuditTrail.STEPS"),
    METER("ShopController.pay", "MeterRegistry\\.\\w+ -> \\w*HashMap"),
    PLUGIN(
        "Discounts.<clinit>",
        "RootLogger.*handlers.* class PluginLogHandler -> loader PluginLoader -> static Discounts.TABLE");

    final String line;
    final String holder;

    Leak(String line, String holder) {
      this.line = line;
      this.holder = holder;
    }
  }

  @TempDir Path folder;

  private ChildJvm jvm(Jdk jdk, String collector) {
    Tools.requireShim();
    return ChildJvm.on(jdk)
        .in(folder)
        .flags("-XX:+Use" + collector + "GC", "-Xmx80m", "-XX:+ExitOnOutOfMemoryError")
        .flags("-Dstatmem.test.briefMillis=5000", "-Dstatmem.test.comparedOneIn=1")
        .flags(
            "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED", Agents.flag(OPTIONS));
  }

  /** Starts the shop without its starter, so that the agent is alone. */
  private static Command start(ChildJvm jvm, String setting) {
    return jvm.start("-jar", JAR, "--server.port=0", "--statmem.enabled=false", setting);
  }

  private static int portOf(Command shop) throws InterruptedException {
    Matcher port =
        Pattern.compile("started on port (\\d+)")
            .matcher(shop.awaitOutput("Started ShopApplication"));
    assertTrue(port.find());
    return Integer.parseInt(port.group(1));
  }

  @Test
  void theStarterSharesTheAgentsSampler() throws Exception {
    try (Command shop = jvm(Jdk.JDK21, "G1").start("-jar", JAR, "--server.port=0")) {
      String base = "http://127.0.0.1:" + portOf(shop);
      for (String path : List.of("/items/1", "/items/2", "/actuator/statmem/profile.json")) {
        try (InputStream in = URI.create(base + path).toURL().openStream()) {
          Files.write(folder.resolve("served.json"), in.readAllBytes());
        }
      }
      shop.process().toHandle().destroy();
      assertEquals(128 + 15, shop.await().exitCode());
    }
    for (String file : List.of("served.json", "app.json", "app.smlog")) {
      assertEquals(2, Profiles.read(folder.resolve(file)).regionEntries("GET /items/{id}"), file);
    }
  }

  /** Three leaks under one collector each, or with {@code -Dshop.all} every pair. */
  static Stream<Arguments> leaks() {
    List<String> collectors = List.of("G1", "Parallel", "Serial");
    List<Jdk> jdks = List.of(Jdk.JDK17, Jdk.JDK21, Jdk.JDK25);
    List<Arguments> runs = new ArrayList<>();
    int turn = 0;
    for (Leak leak : Leak.values()) {
      for (int other = 0; other < (ALL ? collectors.size() : leak == Leak.METER ? 0 : 1); other++) {
        runs.add(
            arguments(leak, collectors.get((turn + other) % 3), jdks.get((turn + 2 * other) % 3)));
      }
      turn++;
    }
    return runs.stream();
  }

  @ParameterizedTest
  @MethodSource("leaks")
  void theFileLeftBehindNamesTheLineAndTheHolder(Leak leak, String collector, Jdk jdk)
      throws Exception {
    try (Command shop = start(jvm(jdk, collector), "--shop.leak=" + leak);
        Customers unused = new Customers(portOf(shop), LEAKING_CHECKOUTS_PER_SECOND)) {
      String output = shop.awaitOutput("The heap is nearly full");
      // A JVM may collect for minutes before it gives up, and our search is slow meanwhile.
      for (int waits = 0; waits < 8; waits++) {
        if (shop.process().waitFor(15, TimeUnit.SECONDS)) {
          assertEquals(3, shop.await().exitCode(), output);
          break;
        } else if (namesHolder(Files.readString(folder.resolve("app.heap-full.txt")), leak)) {
          break;
        }
      }
    }
    // Later news leaves the copy alone, so the two may differ.
    for (String file : List.of("app.txt", "app.heap-full.txt")) {
      String report = Files.readString(folder.resolve(file));
      assertTrue(
          report.matches(
              "(?s)GROWING: .*?\\n  (Allocated at|Most of all) +[.a-z]*" + leak.line + ".*"),
          report);
      assertTrue(namesHolder(report, leak), report);
    }

    Profile replay = Profiles.read(folder.resolve("app.smlog"));
    assertTrue(
        replay.verdict().toString().matches("GROWING: .*" + leak.line + ".*"),
        replay.verdict()::toString);
    assertTrue(replay.health().notes().toString().contains("The heap was nearly full"));
    assertTrue(
        replay.sites().stream()
            .flatMap(site -> site.holders().stream())
            .anyMatch(holder -> Pattern.compile(leak.holder).matcher(holder.toString()).find()));
  }

  /**
   * The last search may be from when the leak was still smaller than the cache. A leak so fast that
   * only the whole heap is seen to grow has its holder in the last table alone.
   */
  private static boolean namesHolder(String report, Leak leak) {
    String growing =
        report.substring(0, report.indexOf("Who allocates")).replaceAll("\n +->", " ->");
    List<String> table = report.lines().dropWhile(line -> !line.startsWith("Who holds")).toList();
    String largest =
        table.isEmpty()
            ? ""
            : table.get(1) + table.get(2).replaceFirst(".*?(, through |$)", " -> ");
    return Pattern.compile("[Hh]eld by .*" + leak.holder).matcher(growing + largest).find();
  }

  /** The larger caches leave the heap about 92% full. */
  static Stream<Arguments> caches() {
    return Stream.of(
            arguments("G1", Jdk.JDK17, 46, 0.88),
            arguments("Parallel", Jdk.JDK25, 8, 0),
            arguments("Serial", Jdk.JDK25, 43, 0.88),
            arguments("Parallel", Jdk.JDK21, 44, 0.88),
            arguments("G1", Jdk.JDK25, 8, 0),
            arguments("Serial", Jdk.JDK21, 8, 0))
        .limit(ALL ? 6 : 2);
  }

  @ParameterizedTest
  @MethodSource("caches")
  void withNoLeakItIsNotGrowingAndKeepsServing(
      String collector, Jdk jdk, int cacheMib, double leastShare) throws Exception {
    // An item takes 4 KB of the cache, so it is full before 60% of these are done.
    long checkouts = Math.max(20_000, cacheMib * 450L);
    // Parallel's adaptive survivor spaces would move the limit under the cache.
    ChildJvm jvm = jvm(jdk, collector).flags("-XX:-UseAdaptiveSizePolicy", "-XX:SurvivorRatio=8");
    try (Command shop = start(jvm, "--shop.cache=" + cacheMib + "MB");
        Customers customers = new Customers(portOf(shop), Integer.MAX_VALUE)) {
      while (customers.served() < checkouts && customers.failed() == 0) {
        Thread.sleep(100);
      }
      // It has truly grown, and that is over only when rounds have seen it level. They keep to the
      // clock and to their budget, however fast the checkouts were.
      while (Profiles.read(folder.resolve("app.smlog")).verdict().kind() == Verdict.Kind.GROWING
          && customers.failed() == 0) {
        Thread.sleep(2_000);
      }
      assertEquals(0, customers.failed());
      shop.process().toHandle().destroy();
      assertEquals(128 + 15, shop.await().exitCode());
    }
    Profile last = Profiles.read(folder.resolve("app.json"));
    List<Point> points = last.history().points();
    double share = points.get(points.size() - 1).heap().share();
    System.out.println(collector + ", " + Math.round(100 * share) + "% full: " + last.verdict());
    assertNotEquals(Verdict.Kind.GROWING, last.verdict().kind(), last.verdict()::toString);
    assertFalse(last.verdict().toString().contains("resident size"), last.verdict()::toString);
    assertFalse(last.health().toString().contains("return addresses"), last.health()::toString);
    assertTrue(share >= leastShare, "only " + share + " of the heap was in use");
    String report = Files.readString(folder.resolve("app.txt"));
    assertTrue(report.contains("Catalog.cache"), report);
  }
}
