package com.shop;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts the service in several ways, and throws if the starter does not do as its guide says. */
public final class Check {
  private static final int REQUESTS = 300;

  /** What Spring and Tomcat may add to a request. */
  private static final int FRAMEWORK_BYTES = 150_000;

  private static String base;

  private static ConfigurableApplicationContext start(String... settings) {
    Stream<String> usual =
        Stream.of(
            "--server.port=0",
            "--server.address=127.0.0.1",
            "--server.servlet.context-path=/shop",
            "--spring.main.banner-mode=off",
            "--logging.level.root=error");
    ConfigurableApplicationContext context =
        SpringApplication.run(Service.class, Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
    base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + "/shop";
    return context;
  }

  private static String get(String path, int status) throws IOException {
    HttpURLConnection call = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
    call.setRequestProperty("Accept", "*/*");
    require(call.getResponseCode() == status, path + " gave " + call.getResponseCode());
    if (path.startsWith("/actuator/statmem") && status != 404) {
      require("no-store".equals(call.getHeaderField("Cache-Control")), path + " may be cached");
    }
    try (InputStream in = status == 200 ? call.getInputStream() : call.getErrorStream()) {
      return call.getContentType() + "\n" + new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static void require(boolean holds, Object what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  /** Takes whether to use virtual threads, and how many distinct URLs to ask for. */
  public static void main(String[] args) throws Exception {
    String exposed = "--management.endpoints.web.exposure.include=statmem,prometheus";
    try (var unused = start(exposed, "--spring.threads.virtual.enabled=" + args[0])) {
      Sampler sampler = Statmem.current().orElseThrow();
      checkRoutes(sampler);
      checkManyUrls(sampler, Integer.parseInt(args[1]));
      checkEndpoints();
      require(get("/thread", 200).contains("VirtualThread") == Boolean.parseBoolean(args[0]), "the sort of thread");
    }
    require(Statmem.current().isEmpty(), "the sampler outlived its service");
    try (var unused = start()) {
      get("/items/1", 200);
      get("/actuator/statmem", 404);
      require(Statmem.current().orElseThrow().snapshot().regionEntries("GET /items/{id}") == 1, "the defaults");
    }
    try (var unused = start(exposed, "--statmem.enabled=false")) {
      require(Statmem.current().isEmpty(), "statmem.enabled=false");
      get("/actuator/statmem", 404);
    }
    for (String wrong : List.of("--statmem.log=missing/folder/a.smlog", "--statmem.interval=lots")) {
      try (var unused = start(exposed, wrong)) {
        get("/async/1", 200);
        get("/actuator/statmem", 503);
      }
    }
    try (Sampler shared = Statmem.start()) {
      start().close();
      require(Statmem.current().isPresent(), "a shared sampler was closed");
    }
  }

  private static void checkRoutes(Sampler sampler) throws IOException {
    for (String route : List.of("items", "filtered", "async", "dispatched", "functional")) {
      for (int i = 0; i < 10; i++) {
        get("/" + route + "/first", 200);
      }
      Profile before = sampler.snapshot();
      for (int i = 0; i < REQUESTS; i++) {
        get("/" + route + "/" + i, 200);
      }
      String region = "GET /" + route + "/{id}";
      Profile all = sampler.snapshot().since(before);
      require(all.regionEntries(region) == REQUESTS, region + ": " + all.regionEntries(region) + " entries");
      Estimate bytes = all.inRegion(region).heap().allocatedBytes();
      double each = bytes.value() / REQUESTS;
      double noise = 6 * bytes.standardError() / REQUESTS;
      require(each > Service.REQUEST_BYTES - noise && each < Service.REQUEST_BYTES + FRAMEWORK_BYTES + noise, region + ": " + each);
      Profile server = all.filter(site -> !site.stack().toString().contains("Check.") && !site.stack().toString().contains("Keep-Alive"));
      System.out.printf(
          "%s: %,.0f B a request, %.1f%% of the service's bytes%n", region, each, 100 * bytes.value() / server.heap().allocatedBytes().value());
    }
    require(sampler.snapshot().regionEntries("GET /items/first") == 0, "a route that never ran was charged");
    require(Service.DECORATED.get() >= 2 * REQUESTS, "the service's own decorator was dropped");
  }

  private static void checkManyUrls(Sampler sampler, int count) throws Exception {
    for (int i = 0; i < count; i++) {
      get("/no/such/page/" + i, 404);
    }
    Profile profile = sampler.snapshot();
    require(profile.regionEntries("(unmatched)") >= count && profile.regions().size() <= 6, profile.regions());
  }

  private static void checkEndpoints() throws Exception {
    require(get("/actuator/statmem", 200).startsWith("text/html"), "the page");
    require(get("/actuator/statmem/profile.json?region=GET%20/items/%7Bid%7D", 200).contains("bytesPerEntry"), "the JSON");
    require(get("/actuator/statmem/allocs?virtual=0", 200).startsWith("application/octet-stream"), "pprof");
    require(get("/actuator/statmem/heap?debug=1", 200).contains("per entry"), "the text");
    require(get("/actuator/statmem/heap?debug=1&region=GET%20/items/%7Bid%7D", 200).contains("guessed to be com.shop."), "own code");
    get("/actuator/statmem?holders=1", 403);
    get("/actuator/statmem?bogus=1", 400);
    String series = "statmem_region_entries_total{region=\"GET /items/{id}\"} " + (REQUESTS + 10);
    for (int left = 100; !get("/actuator/prometheus", 200).contains(series); Thread.sleep(100)) {
      require(left-- > 0, "no series " + series);
    }
  }
}
