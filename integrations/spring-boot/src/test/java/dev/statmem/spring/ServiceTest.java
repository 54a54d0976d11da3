package dev.statmem.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** Runs real services, one at a time, since a JVM has one sampler. */
@Timeout(300)
class ServiceTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private String base = "";

  /** Its filter and its handlers each take one resource, whose regions a test can read exactly. */
  @EnableAutoConfiguration
  @RestController
  static class Shop {
    static String work(String kind) {
      Statmem.acquire(kind, 1).close();
      return "done";
    }

    @GetMapping("/u/{name}")
    String user() {
      return work("handler");
    }

    @PostMapping("/u/{name}")
    String change() {
      return work("handler");
    }

    @GetMapping(path = "/u/search", params = "q")
    String search() {
      return work("handler");
    }

    @GetMapping(path = "/u/me", headers = "X-Session")
    String me() {
      return work("handler");
    }

    @GetMapping(path = "/u/export", produces = "text/csv")
    String export() {
      return work("handler");
    }

    @PostMapping(path = "/u/import", consumes = "text/csv")
    String load() {
      return work("handler");
    }

    @PostMapping(path = "/u/merge", params = "with")
    Callable<String> merge() {
      return () -> work("handler");
    }

    @GetMapping(path = "/alone", params = "q=a b")
    String alone() {
      return work("handler");
    }

    @Bean
    RouterFunction<ServerResponse> functional() {
      return RouterFunctions.route()
          .GET("/f/search", RequestPredicates.param("q", q -> true), request -> done())
          .GET("/f/{name}", request -> done())
          .build();
    }

    private static ServerResponse done() {
      return ServerResponse.ok().body(work("handler"));
    }

    /** Also lets a header choose the method. */
    @Bean
    Filter overriding() {
      return (request, response, chain) -> {
        work("filter");
        HttpServletRequest http = (HttpServletRequest) request;
        String method = http.getHeader("X-Method");
        chain.doFilter(
            new HttpServletRequestWrapper(http) {
              @Override
              public String getMethod() {
                return method != null ? method : http.getMethod();
              }
            },
            response);
      };
    }
  }

  @EnableAutoConfiguration
  static class Bare {}

  private ConfigurableApplicationContext start(Class<?> service, String... settings) {
    Stream<String> usual =
        Stream.of(
            "--server.port=0",
            "--server.address=127.0.0.1",
            "--server.shutdown=immediate",
            "--spring.main.banner-mode=off",
            "--logging.level.root=error",
            "--management.endpoints.web.exposure.include=statmem");
    ConfigurableApplicationContext context =
        SpringApplication.run(
            service, Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
    String port = context.getEnvironment().resolvePlaceholders("${local.management.port}");
    base = "http://127.0.0.1:" + port;
    return context;
  }

  /** Takes a request as "METHOD target body", and names and values of headers. */
  private HttpResponse<byte[]> send(int status, String request, String... headers)
      throws IOException, InterruptedException {
    String[] words = (request + " ").split(" ", 3);
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create(base + words[1]))
            .method(words[0], HttpRequest.BodyPublishers.ofString(words[2].strip()));
    HttpResponse<byte[]> answer =
        client.send(
            (headers.length == 0 ? builder : builder.headers(headers)).build(),
            HttpResponse.BodyHandlers.ofByteArray());
    assertEquals(status, answer.statusCode(), request + ": " + new String(answer.body(), UTF_8));
    return answer;
  }

  /** Returns the regions that a request entered, and those that its filter and handler ran in. */
  private String charges(int status, String request, String... headers) throws Exception {
    Sampler sampler = Statmem.current().orElseThrow();
    Profile before = sampler.snapshot();
    send(status, request, headers);
    Profile change = sampler.snapshot().since(before);
    Map<String, Object> charges = new TreeMap<>();
    for (String kind : List.of("filter", "handler")) {
      change.sites(kind).forEach(site -> charges.put(kind, site.regions()));
    }
    Map<String, Long> entries = new TreeMap<>(change.health().regionEntries());
    entries.values().removeIf(count -> count == 0);
    return entries + " " + charges;
  }

  private static String wholly(String route) {
    return "{%1$s=1} {filter=[%1$s], handler=[%1$s]}".formatted(route);
  }

  private static String fromItsHandlerOn(String route) {
    return "{%1$s=1} {filter=[], handler=[%1$s]}".formatted(route);
  }

  @Test
  void aRequestIsChargedToTheRouteThatRan() throws Exception {
    try (ConfigurableApplicationContext unused = start(Shop.class)) {
      Sampler sampler = Statmem.current().orElseThrow();
      sampler.setResourceIntervalBytes("filter", 0);
      sampler.setResourceIntervalBytes("handler", 0);
      String type = "Content-Type";
      assertEquals(wholly("GET /u/{name}"), charges(200, "GET /u/search"));
      assertEquals(wholly("GET /u/search"), charges(200, "GET /u/search?q=1"));
      assertEquals(wholly("GET /u/{name}"), charges(200, "GET /u/me"));
      assertEquals(wholly("GET /u/me"), charges(200, "GET /u/me", "X-Session", "1"));
      assertEquals(wholly("GET /u/{name}"), charges(200, "GET /u/export", "Accept", "text/plain"));
      assertEquals(wholly("GET /u/export"), charges(200, "GET /u/export", "Accept", "text/*"));
      assertEquals(wholly("POST /u/{name}"), charges(200, "POST /u/import a", type, "text/plain"));
      assertEquals(wholly("POST /u/import"), charges(200, "POST /u/import a", type, "text/csv"));
      assertEquals(wholly("GET /alone"), charges(200, "GET /alone?q=a+b"));
      String unmatched = "{(unmatched)=1} {filter=[(unmatched)]}";
      assertEquals(unmatched, charges(400, "GET /alone?q=c"));
      assertEquals(unmatched, charges(404, "GET /nowhere"));

      // Only Spring may read a form.
      String form = "application/x-www-form-urlencoded";
      assertEquals(
          fromItsHandlerOn("POST /u/merge"), charges(200, "POST /u/merge with=1", type, form));
      assertEquals(
          fromItsHandlerOn("POST /u/{name}"), charges(200, "POST /u/merge a=1", type, form));

      // What can't be foreseen has its handler's bytes at once, and is not foreseen a second time.
      assertTrue(charges(200, "GET /f/search?q=1").endsWith("handler=[GET /f/search]}"));
      assertEquals(wholly("GET /f/search"), charges(200, "GET /f/search?q=1"));
      assertTrue(charges(200, "GET /f/search").endsWith("handler=[GET /f/{name}]}"));
      assertEquals(fromItsHandlerOn("GET /f/{name}"), charges(200, "GET /f/search"));
      assertEquals(wholly("GET /f/{name}"), charges(200, "GET /f/other"));
      assertTrue(charges(200, "POST /u/a", "X-Method", "GET").endsWith("handler=[GET /u/{name}]}"));
      assertEquals(fromItsHandlerOn("GET /u/{name}"), charges(200, "POST /u/a", "X-Method", "GET"));
      assertEquals(0, sampler.snapshot().health().regionMisuses());
    }
  }

  @ParameterizedTest
  @CsvSource({"servlet, false", "servlet, true", "reactive, false", "reactive, true"})
  void actuatorAnswersAsTheAgentsEndpoint(String stack, boolean ownPort) throws Exception {
    String[] settings = {
      "--spring.main.web-application-type=" + stack,
      "--statmem.holders=true",
      "--management.server.port=0",
      "--management.server.address=127.0.0.1"
    };
    try (ConfigurableApplicationContext unused =
            start(Bare.class, Arrays.copyOf(settings, ownPort ? 4 : 2));
        Resource lease = Statmem.acquire("lease", 1L << 30)) {
      base += "/actuator/statmem";
      for (HttpResponse<byte[]> answer :
          List.of(
              send(200, "GET ?continue"), send(200, "GET /profile.json"), send(404, "GET /a"))) {
        assertEquals(List.of("no-store"), answer.headers().allValues("Cache-Control"));
        assertEquals(List.of("nosniff"), answer.headers().allValues("X-Content-Type-Options"));
        assertEquals(1, answer.headers().allValues("Content-Type").size());
      }
      assertTrue(new String(send(400, "GET ?bogus=1").body(), UTF_8).contains("'bogus'"));
      send(400, "GET ?gc=0&gc=0");
      send(400, "GET ?path=heap");

      String allocs = "GET /debug/pprof/allocs";
      assertTrue(hasVirtualTypes(send(200, allocs)));
      assertFalse(hasVirtualTypes(send(200, allocs, "User-Agent", "Alloy/v1.9.0 (linux; helm)")));

      send(403, "GET ?gc=1", "Sec-Fetch-Site", "cross-site");
      send(403, "GET ?holders=1", "Referer", "http://localhost/");
      for (int i = 0; i < 5; i++) {
        send(200, "HEAD ?gc=1");
      }
      send(200, "GET /heap?gc=1", "Referer", base);

      HttpRequest collect = HttpRequest.newBuilder(URI.create(base + "/heap?gc=1")).build();
      HttpResponse<Void> answer;
      do {
        answer = client.send(collect, HttpResponse.BodyHandlers.discarding());
      } while (answer.statusCode() == 200);
      assertEquals(429, answer.statusCode());
      assertTrue(answer.headers().firstValueAsLong("Retry-After").orElseThrow() > 0);
    }
  }

  private static boolean hasVirtualTypes(HttpResponse<byte[]> answer) throws IOException {
    byte[] pprof = new GZIPInputStream(new ByteArrayInputStream(answer.body())).readAllBytes();
    return new String(pprof, UTF_8).contains("virtual_alloc_space");
  }
}
