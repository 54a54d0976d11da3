package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.export.json.JsonReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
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
  private ProfileHandler handler = ProfileHandler.of(fake.sampler());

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
      try {
        handler.handle(this);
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
  void rationsForcedCollections() throws Refusal {
    AtomicLong nanos = new AtomicLong(-5);
    PauseAllowance allowance = PauseAllowance.ofCollections(nanos::get);
    nanos.addAndGet(SECONDS.toNanos(1000));
    allowance.take(2);
    allowance.take(2);
    Refusal refusal = assertThrows(Refusal.class, () -> allowance.take(1));
    assertEquals(Map.of("Retry-After", "10"), refusal.headers);
    nanos.addAndGet(SECONDS.toNanos(10));
    allowance.take(1);
    assertThrows(Refusal.class, () -> allowance.take(1));

    long served = 0;
    while (new Call("/heap?gc=1").send().status != 429) {
      assertTrue(++served < 100);
    }
    assertEquals(served, fake.calls.size());
    assertEquals(200, new Call("/heap").send().status);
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
    Call refused = new Call("/?holders=1").send();
    assertEquals(403, refused.status);
    assertTrue(refused.text().contains("http-holders=true"), refused.text());

    handler = handler.withHolders(true);
    assertEquals(400, new Call("/debug/pprof/heap?holders=1").send().status);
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

  @Test
  void aLongSearchIsFollowedByALongWait() throws Refusal {
    long[] now = {0};
    PauseAllowance searches = PauseAllowance.ofSearches(() -> now[0]);
    searches.take(1);
    searches.charge(30_000_000_000L);
    now[0] = 200_000_000_000L;
    assertThrows(Refusal.class, () -> searches.take(1));
    now[0] = 300_000_000_000L;
    searches.take(1);
  }
}
