package dev.statmem.tests.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.examples.ServeProfiles;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class LiveEndpointTest {
  private static final int SCRAPERS = 50;

  /** Set {@code -Dscrape.seconds=60} for the full length. */
  private static final long SCRAPE_SECONDS = Long.getLong("scrape.seconds", 2);

  private static final List<String> TARGETS =
      List.of(
          "debug/pprof/allocs",
          "debug/pprof/heap?gc=1",
          "debug/pprof/allocs?seconds=1",
          "debug/pprof/heap?region=none",
          "profile.json",
          "");

  @TempDir Path folder;

  private static String find(String regex, String text) {
    Matcher matcher = Pattern.compile(regex).matcher(text);
    assertTrue(matcher.find(), text);
    return matcher.group(1);
  }

  private static String url(String output) {
    return find("(http://127\\.0\\.0\\.1:\\d+/)", output);
  }

  private Command.Result pprof(String... words) {
    List<String> command =
        new ArrayList<>(List.of(Tools.program("go").toString(), "tool", "pprof"));
    command.addAll(List.of(words));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("PPROF_TMPDIR", folder.toString());
    try (Command pprof = Command.start(builder)) {
      return pprof.await();
    }
  }

  @Test
  void pprofReadsTheExample() throws InterruptedException {
    try (Command example = ChildJvm.on(Jdk.AT_HAND).start(ServeProfiles.class.getName(), 0)) {
      String url = url(example.awaitOutput("go tool pprof")) + "debug/pprof/";
      String recent = pprof("-top", "-seconds=1", url + "allocs?region=login").ok().out();
      assertTrue(recent.contains("Type: alloc_space") && recent.contains("Duration: "), recent);
      String live = pprof("-top", url + "heap?gc=1").ok().out();
      assertTrue(live.contains("Type: inuse_space") && live.contains("ServeProfiles.logIn"), live);
      assertFalse(live.contains("Duration: "), live);
      String refusal = pprof("-top", url + "heap?seconds=soon").err();
      assertTrue(refusal.contains("400") && refusal.contains("'seconds' must be"), refusal);
    }
  }

  @OnEachJdk
  void scrapersLeaveTheProgramAndTheTotalsIntact(Jdk jdk) throws Exception {
    String agent = "-javaagent:" + Tools.agentJar() + "=http=0,out=mill.json,interval=64k";
    try (Command mill =
        ChildJvm.on(jdk)
            .in(folder)
            .classPath(ChildJvm.classPathEntry("test-classes"))
            .flags("-Xmx128m", "-XX:TieredStopAtLevel=1", agent)
            .start(Mill.class.getName())) {
      Map<Integer, Integer> statuses = scrape(url(mill.awaitOutput("grinding")));
      mill.process().getOutputStream().write('\n');
      mill.process().getOutputStream().close();
      // That main returns and the JVM then ends shows that the endpoint's threads are daemons.
      double trueBytes =
          Long.parseLong(find("sacks (\\d+)", mill.await().ok().out())) * (double) Mill.SACK_BYTES;

      Profile profile = Profiles.read(folder.resolve("mill.json"));
      Estimate ground = profile.filter(site -> has(site, ".Mill")).heap().allocatedBytes();
      System.out.printf(
          "%s: statuses %s, true bytes %.0f, estimate %s, all sites %s%n",
          jdk, statuses, trueBytes, ground, profile.heap().allocatedBytes());
      assertTrue(statuses.containsKey(200), statuses.toString());
      assertTrue(Set.of(200, 429, 503).containsAll(statuses.keySet()), statuses.toString());
      // The count of samples is nearly Poisson: five sigma fails once in 1.7 million runs.
      assertEquals(trueBytes, ground.value(), 5 * Math.sqrt(trueBytes * (64 << 10)));
      assertEquals(List.of(), profile.filter(site -> has(site, ".ProfileHandler")).sites());
      assertEquals(0, profile.health().failures());
    }
  }

  private static boolean has(Site site, String classNameEnd) {
    return site.stack().stream().anyMatch(frame -> frame.className().endsWith(classNameEnd));
  }

  /** Returns how often each status came. */
  private static Map<Integer, Integer> scrape(String url) throws Exception {
    Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
    long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(SCRAPE_SECONDS);
    Callable<Void> scraper =
        () -> {
          int next = 0;
          do {
            statuses.merge(get(url + TARGETS.get(next++ % TARGETS.size())), 1, Integer::sum);
          } while (System.nanoTime() < endNanos);
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(SCRAPERS);
    try {
      for (Future<Void> done : pool.invokeAll(Collections.nCopies(SCRAPERS, scraper))) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
    return statuses;
  }

  private static int get(String url) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(240_000);
    int status = connection.getResponseCode();
    try (InputStream in =
        status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
      assertEquals(connection.getContentLength(), in.readAllBytes().length);
    }
    return status;
  }

  @TestFactory
  DynamicNode theLibraryWorksWithoutTheJdksServer() {
    return ChildJvm.on(Jdk.AT_HAND)
        .flags("--limit-modules=java.instrument,jdk.management")
        .scenarios(NoServerScenarios.class)
        .tests();
  }
}
