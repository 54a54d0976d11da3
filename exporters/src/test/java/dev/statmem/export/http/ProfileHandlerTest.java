package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.export.json.JsonReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileHandlerTest {
  private final FakeSampler fake = new FakeSampler();
  private final AtomicLong nanos = new AtomicLong(-5);
  private ProfileHandler handler = new ProfileHandler(fake.sampler(), null, true, nanos::get);

  /** What an adapter for any framework looks like. */
  private final class Call implements ProfileHandler.Exchange {
    final String[] target;
    final Map<String, String> request = new HashMap<>(Map.of("Host", "localhost:6060"));
    String method = "GET";
    boolean loopback = true;
    int status;
    Map<String, String> headers;
    byte[] body;

    Call(String target) {
      this.target = target.split("\\?", 2);
    }

    Call with(String name, String value) {
      request.put(name, value);
      return this;
    }

    Call send() {
      return sendTo(handler);
    }

    Call sendTo(ProfileHandler receiver) {
      try {
        receiver.handle(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return this;
    }

    String text() {
      return new String(body, UTF_8);
    }

    double allocatedBytes() throws IOException {
      return JsonReader.read(new ByteArrayInputStream(body)).heap().allocatedBytes().value();
    }

    @Override
    public String method() {
      return method;
    }

    @Override
    public String path() {
      return target[0];
    }

    @Override
    public String query() {
      return target.length > 1 ? target[1] : null;
    }

    @Override
    public String header(String name) {
      return request.get(name);
    }

    @Override
    public boolean isFromLoopback() {
      return loopback;
    }

    @Override
    public void respond(int status, Map<String, String> headers, byte[] body) {
      this.status = status;
      this.headers = headers;
      this.body = body;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/, text/html",
    "'', text/html",
    "/debug/pprof/, text/html",
    "/profile.json, application/json",
    "/debug/pprof/heap?gc=0&debug=0, application/octet-stream",
    "/debug/pprof/allocs?, application/octet-stream",
    "/heap, application/octet-stream",
    "/debug/pprof/heap?debug=1, text/plain"
  })
  void servesEachRouteFromOneSnapshot(String target, String contentType) {
    Call call = new Call(target).send();
    assertEquals(200, call.status, call.text());
    assertTrue(call.headers.get("Content-Type").startsWith(contentType));
    assertEquals(List.of("snapshot"), fake.calls);
  }

  @Test
  void liveIsAsOfTheLastCollectionOnEveryRoute() {
    for (String target : List.of("/", "/profile.json", "/heap", "/allocs", "/?debug=1")) {
      assertEquals(200, new Call(target).send().status, target);
    }
    assertEquals(Collections.nCopies(5, "snapshot"), fake.calls);
  }

  @Test
  void narrowsToARegionAndToADifference() throws IOException {
    assertEquals(1024, new Call("/profile.json").send().allocatedBytes());
    assertEquals(2000, new Call("/profile.json?region=a%20b").send().allocatedBytes());
    assertEquals(1000, new Call("/profile.json?region=a+b&seconds=1&gc=1").send().allocatedBytes());
    assertEquals(List.of("snapshot", "snapshot", "snapshotAfterGc", "snapshotAfterGc"), fake.calls);
  }

  @ParameterizedTest
  @CsvSource({
    "seconds=0, seconds",
    "seconds=-1, seconds",
    "seconds=1.5, seconds",
    "seconds=301, seconds",
    "seconds=99999999999999999999, seconds",
    "seconds, seconds",
    "gc=please, gc",
    "gc=1&gc=1, gc",
    "region=, region",
    "region=%zz, region",
    "interval=1, interval",
    "%1b=1, \\u001b"
  })
  void aBadParameterGetsA400ThatNamesIt(String query, String name) {
    Call call = new Call("/debug/pprof/heap?" + query).send();
    assertEquals(400, call.status);
    assertTrue(call.text().contains("'" + name + "'"), call.text());
    assertEquals("1", call.headers.get("X-Go-Pprof"));
    assertEquals(List.of(), fake.calls);
  }

  @ParameterizedTest
  @CsvSource({
    "'', Go-http-client/1.1, true",
    "virtual=0, Go-http-client/1.1, false",
    "'', Alloy/v1.9.0 (linux; helm), false",
    "virtual=1, Alloy/v1.9.0 (linux; helm), true"
  })
  void alloyAndWhoeverAsksGetOnlyGosSampleTypes(String query, String userAgent, boolean virtual)
      throws IOException {
    byte[] body = new Call("/allocs?" + query).with("User-Agent", userAgent).send().body;
    byte[] pprof = new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes();
    assertEquals(virtual, new String(pprof, UTF_8).contains("virtual_alloc_space"));
  }

  @Test
  void onlyReads() {
    assertEquals(404, new Call("/debug/pprof/profile").send().status);
    Call post = new Call("/");
    post.method = "POST";
    assertEquals(405, post.send().status);
    Call head = new Call("/?gc=1");
    head.method = "HEAD";
    assertEquals(200, head.send().status);
    assertEquals(List.of(), fake.calls);
  }

  @ParameterizedTest
  @CsvSource({
    "LOCALHOST, 200",
    "127.0.0.2:80, 200",
    "[::1]:6060, 200",
    "[0:0:0:0:0:0:0:1]:6060, 200",
    "shop.example, 403",
    "localhost.shop.example, 403",
    "127.0.0.1.shop.example, 403",
    ", 403"
  })
  void checksTheHostHeader(String host, int status) {
    assertEquals(status, new Call("/heap").with("Host", host).send().status);
  }

  @Test
  void anotherMachineNeedsTheToken() {
    Call remote = new Call("/heap");
    remote.loopback = false;
    assertEquals(403, remote.send().status);

    handler = ProfileHandler.of(fake.sampler(), "se:cret");
    String basic = Base64.getEncoder().encodeToString("anyone:se:cret".getBytes(UTF_8));
    assertEquals(401, new Call("/heap").send().status);
    for (String wrong : List.of("", "Bearer", "Bearer se:cre", "Basic !", "se:cret")) {
      assertEquals(401, remote.with("Authorization", wrong).send().status, wrong);
    }
    assertEquals(List.of(), fake.calls);
    remote.with("Host", "shop.example");
    assertEquals(200, remote.with("Authorization", "bearer se:cret").send().status);
    assertEquals(200, remote.with("Authorization", "Basic " + basic).send().status);
  }

  @Test
  void rationsShortCollectionsByTheirNumber() {
    nanos.addAndGet(SECONDS.toNanos(1000));
    for (int i = 0; i < 4; i++) {
      assertEquals(200, new Call("/heap?gc=1").send().status);
    }
    Call fifth = new Call("/heap?gc=1").send();
    assertEquals(429, fifth.status);
    assertEquals("10", fifth.headers.get("Retry-After"));
    assertEquals(200, new Call("/heap").send().status);
    nanos.addAndGet(SECONDS.toNanos(10));
    assertEquals(429, new Call("/heap?gc=1&seconds=1").send().status);
    assertEquals(200, new Call("/heap?gc=1").send().status);
    assertEquals(429, new Call("/heap?gc=1").send().status);
    assertEquals(5, Collections.frequency(fake.calls, "snapshotAfterGc"));
  }

  @ParameterizedTest
  @CsvSource({"gc=1, gc=1", "holders=1, holders=1", "gc=1, holders=1"})
  void longPausesOfAnyKindGetATwentiethOfTheTime(String one, String other) {
    int pauseSeconds = 4;
    fake.beforeSnapshot = () -> nanos.addAndGet(SECONDS.toNanos(pauseSeconds));
    while (nanos.get() < SECONDS.toNanos(8000)) {
      new Call("/profile.json?" + one).send();
      new Call("/profile.json?" + other).send();
      nanos.addAndGet(SECONDS.toNanos(1));
    }
    // The first 3 s of pauses, and the last pause, are on credit.
    assertEquals(8000 / 20, fake.calls.size() * pauseSeconds, 3 + pauseSeconds);
  }

  @Test
  void aDifferenceEndsWithItsSecondCollectionAndPaysForBoth() {
    fake.beforeSnapshot = () -> nanos.addAndGet(SECONDS.toNanos(5));
    assertEquals(200, new Call("/heap?gc=1&seconds=1").send().status);
    // 10 s of pauses cost 200 s, of which 10 have passed and 60 are on credit.
    assertEquals("130", new Call("/heap?gc=1").send().headers.get("Retry-After"));
    nanos.addAndGet(SECONDS.toNanos(130));
    assertEquals(200, new Call("/heap?gc=1").send().status);
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site=same-origin, 200",
    "Sec-Fetch-Site=none, 200",
    "Sec-Fetch-Site=cross-site, 403",
    "Sec-Fetch-Site=same-site, 403",
    "Sec-Fetch-Site=cross-site X-Requested-With=Statmem, 403",
    "Origin=http://localhost:6060, 200",
    "Origin=http://localhost:3000, 403",
    "Origin=null, 403",
    "Referer=http://localhost:6060/?region=a, 200",
    "Referer=https://shop.example/localhost:6060, 403",
    "Referer=http://proxy.example/ X-Requested-With=Statmem, 200",
    "Referer=http://shop.example/ X-Requested-With=com.shop.webview, 403",
    "User-Agent=Mozilla/5.0 Accept-Language=en, 403",
    "User-Agent=Mozilla/5.0(PowerShell), 200",
    "User-Agent=node Accept-Language=*, 200"
  })
  void aPageOfAnotherSiteCannotPauseTheProgram(String headers, int status) {
    for (String query : List.of("gc=1", "holders=1", "gc=0")) {
      Call call = new Call("/profile.json?" + query);
      for (String header : headers.split(" ", -1)) {
        String[] nameAndValue = header.split("=", 2);
        call.with(nameAndValue[0], nameAndValue[1]);
      }
      assertEquals(query.equals("gc=0") ? 200 : status, call.send().status, query);
    }
    assertEquals(status == 200 ? 3 : 1, fake.calls.size(), fake.calls.toString());
  }

  @Test
  void limitsDifferencesAndEndsThemWhenInterrupted() throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(4);
    fake.beforeSnapshot = begun::countDown;
    List<Thread> waiting = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      waiting.add(new Thread(() -> new Call("/heap?seconds=300").send()));
      waiting.get(i).start();
    }
    begun.await();
    assertEquals(429, new Call("/heap?seconds=1").send().status);
    assertEquals(200, new Call("/heap").send().status);
    for (Thread thread : waiting) {
      thread.interrupt();
      thread.join(60_000);
      assertFalse(thread.isAlive());
    }
  }

  @Test
  void aFailureIsA500AndCostsNoPermit() {
    fake.beforeSnapshot =
        () -> {
          throw new OutOfMemoryError("no room");
        };
    for (int i = 0; i < 5; i++) {
      Call call = new Call("/heap").send();
      assertEquals(500, call.status);
      assertTrue(call.text().contains("no room"));
    }
  }

  @Test
  void aFailedSnapshotIsNoEmptyProfile() {
    fake.failing = true;
    Call call = new Call("/debug/pprof/heap").send();
    assertEquals(503, call.status);
    assertTrue(call.text().contains("The snapshot failed"), call.text());
  }

  @Test
  void holdersAreOffUnlessAllowedAndThenRationed() {
    handler = ProfileHandler.of(fake.sampler());
    Call refused = new Call("/?holders=1").send();
    assertEquals(403, refused.status);
    assertTrue(refused.text().contains("http-holders=true"), refused.text());

    assertEquals(400, new Call("/heap?holders=1").sendTo(handler.withHolders(true)).status);
    handler = new ProfileHandler(fake.sampler(), null, true, nanos::get);
    assertEquals(400, new Call("/?holders=1&seconds=1").send().status);
    assertEquals(List.of(), fake.calls);
    assertEquals(200, new Call("/profile.json?holders=1").send().status);
    assertEquals(200, new Call("/debug/pprof/heap?debug=1&holders=1").send().status);
    Call third = new Call("/?holders=1").send();
    assertEquals(429, third.status);
    assertTrue(third.headers.containsKey("Retry-After"));
    assertEquals(List.of("snapshotWithHolders", "snapshotWithHolders"), fake.calls);
    assertEquals(200, new Call("/?gc=1").send().status);
  }
}
