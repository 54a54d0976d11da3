package dev.statmem.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.RegionEntry;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Two routes with known bytes, on the same pools and event loops. */
@Timeout(300)
@Tag("matrix")
class FollowedRoutesTest {
  private static final int KIB = 1 << 10;
  private static final int CLIENTS = 200;
  private static final long INTERVAL_BYTES = 512 * KIB;
  private static final ExecutorService POOL = Executors.newFixedThreadPool(3);
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object sink;

  private static volatile String base;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AfterAll
  static void stop() {
    POOL.shutdown();
  }

  static int step(int kib) {
    for (int i = 0; i < kib; i++) {
      sink = new byte[KIB - 16];
    }
    return kib;
  }

  @EnableAutoConfiguration
  @RestController
  static class Reactive {
    private final WebClient web = WebClient.create();
    private final Mono<Long> shared = Mono.delay(Duration.ofMillis(1)).cache(Duration.ofMillis(20));

    @Bean
    NettyReactiveWebServerFactory netty() {
      return new NettyReactiveWebServerFactory();
    }

    @GetMapping("/other")
    String other() {
      return "other";
    }

    /** Takes eight steps. */
    @GetMapping({"/small/{kib}", "/large/{kib}"})
    Mono<Integer> work(@PathVariable int kib) {
      step(kib);
      return Mono.fromCallable(() -> step(kib))
          .subscribeOn(Schedulers.boundedElastic())
          .publishOn(Schedulers.parallel())
          .map(FollowedRoutesTest::step)
          .flatMap(unused -> web.get().uri(base + "/other").retrieve().bodyToMono(String.class))
          .map(unused -> step(kib))
          .flatMap(unused -> shared)
          .map(unused -> step(kib))
          .flatMapMany(unused -> Flux.range(0, 2))
          .flatMap(unused -> Mono.delay(Duration.ofMillis(1)).map(tick -> step(kib)))
          .last()
          .flatMap(unused -> Mono.fromFuture(CompletableFuture.supplyAsync(() -> step(kib), POOL)));
    }
  }

  @EnableAutoConfiguration
  @RestController
  static class Blocking {
    /** Takes eight steps. */
    @GetMapping({"/small/{kib}", "/large/{kib}"})
    int work(@PathVariable int kib) throws Exception {
      step(kib);
      POOL.submit(() -> step(kib)).get();
      CompletableFuture.supplyAsync(() -> step(kib))
          .thenApplyAsync(FollowedRoutesTest::step, POOL)
          .get();
      return IntStream.range(0, 4).parallel().map(unused -> step(kib)).sum();
    }

    @GetMapping("/one/{kib}")
    int one(@PathVariable int kib) {
      return step(kib);
    }
  }

  private ConfigurableApplicationContext start(Class<?> service, String stack) {
    ConfigurableApplicationContext context =
        SpringApplication.run(
            service,
            "--server.port=0",
            "--server.address=127.0.0.1",
            "--server.shutdown=immediate",
            "--spring.main.banner-mode=off",
            "--spring.main.web-application-type=" + stack,
            "--statmem.leak-watch=false",
            "--logging.level.root=error");
    base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    return context;
  }

  private void get(String path, String... headers) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path));
    HttpResponse<String> answer =
        client
            .sendAsync(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    assertEquals(200, answer.statusCode(), answer.body());
  }

  private static void onClients(IntConsumer client) throws Exception {
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    List<Future<?>> all = new ArrayList<>();
    IntStream.range(0, CLIENTS).forEach(id -> all.add(clients.submit(() -> client.accept(id))));
    for (Future<?> one : all) {
      one.get();
    }
    clients.shutdown();
  }

  private static boolean isStep(Site site) {
    return !site.stack().isEmpty() && site.stack().get(0).methodName().equals("step");
  }

  /** The variance is at most the bytes times the interval. */
  private static void assertSixSigma(double trueBytes, Estimate bytes) {
    assertEquals(trueBytes, bytes.value(), 6 * Math.sqrt(trueBytes * INTERVAL_BYTES));
  }

  @ParameterizedTest
  @ValueSource(strings = {"servlet", "reactive"})
  void eachRouteGetsItsOwnBytesAndTheHeaviestItsTrace(String stack) throws Exception {
    try (ConfigurableApplicationContext unused =
        start(stack.equals("servlet") ? Blocking.class : Reactive.class, stack)) {
      onClients(
          id -> {
            for (int i = 0; i < 10; i++) {
              get((id + i) % 2 == 0 ? "/small/64" : "/large/256");
            }
          });
      Sampler sampler = Statmem.current().orElseThrow();
      Profile steps = sampler.snapshot().filter(FollowedRoutesTest::isStep);
      steps.sites().forEach(site -> assertEquals(1, site.regions().size(), site::toString));
      for (Map.Entry<String, Integer> route : Map.of("small", 64, "large", 256).entrySet()) {
        String name = "GET /" + route.getKey() + "/{kib}";
        assertEquals(1_000, steps.regionEntries(name));
        assertSixSigma(
            8_000.0 * route.getValue() * KIB, steps.inRegion(name).heap().allocatedBytes());
      }

      get("/small/25600", "traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01");
      Profile profile = sampler.snapshot();
      RegionEntry heaviest = profile.heaviestEntries("GET /small/{kib}").get(0);
      assertEquals(TRACE, heaviest.label());
      assertSixSigma(200 << 20, heaviest.allocatedBytes());
      assertEquals(0, profile.health().regionMisuses() + profile.health().failures());
    }
  }

  @Test
  void oneHeavyRequestIsFoundAmongThirtyThousand() throws Exception {
    try (ConfigurableApplicationContext unused = start(Blocking.class, "servlet")) {
      onClients(
          id -> {
            for (int i = 0; i < 150; i++) {
              if (id == 7 && i == 75) {
                get("/one/204800", "traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01");
              } else {
                get("/one/70");
              }
            }
          });
      List<RegionEntry> heaviest =
          Statmem.current().orElseThrow().snapshot().heaviestEntries("GET /one/{kib}");
      assertEquals(10, heaviest.size());
      assertEquals(TRACE, heaviest.get(0).label());
      assertSixSigma(200 << 20, heaviest.get(0).allocatedBytes());
      assertTrue(isStep(heaviest.get(0).sites().get(0)));
    }
  }
}
