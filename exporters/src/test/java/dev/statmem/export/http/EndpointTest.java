package dev.statmem.export.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class EndpointTest {
  private static final int HANG_MILLIS = 120_000;

  private final FakeSampler fake = new FakeSampler();

  private static Socket open(int port, String text) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(HANG_MILLIS);
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  private static String request(String target, String headers) {
    return "GET " + target + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n";
  }

  private static int status(int port, String target, String headers) throws IOException {
    try (Socket socket = open(port, request(target, headers))) {
      return Integer.parseInt(
          new String(socket.getInputStream().readAllBytes(), UTF_8).substring(9, 12));
    }
  }

  @Test
  void runsOnDaemonsThatAreGoneAfterClose() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    CountDownLatch waiting = new CountDownLatch(1);
    fake.beforeSnapshot = waiting::countDown;
    Endpoint endpoint = Endpoint.start(fake.sampler(), 0);
    int port = endpoint.uri().getPort();
    assertEquals("http://127.0.0.1:" + port + "/", endpoint.uri().toString());
    Socket open = open(port, request("/heap?seconds=300", "Host: localhost"));
    waiting.await();
    assertEquals(403, status(port, "/heap", "Host: shop.example"));

    Set<Thread> ours = new HashSet<>(Thread.getAllStackTraces().keySet());
    ours.removeAll(before);
    assertFalse(ours.isEmpty());
    ours.forEach(thread -> assertTrue(thread.isDaemon(), thread.getName()));
    endpoint.close();
    endpoint.close();
    open.close();
    for (Thread thread : ours) {
      thread.join(HANG_MILLIS);
      assertFalse(thread.isAlive(), thread.getName());
    }
    Endpoint.start(fake.sampler(), port).close();
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (Endpoint first = Endpoint.start(fake.sampler(), 0)) {
      int port = first.uri().getPort();
      String message =
          assertThrows(IOException.class, () -> Endpoint.start(fake.sampler(), port)).getMessage();
      assertTrue(message.contains("port " + port + " (Address already in use"), message);
    }
  }

  @Test
  void anAddressBeyondLoopbackNeedsAToken() throws IOException {
    EndpointOptions wildcard = EndpointOptions.defaults().withHost("0.0.0.0");
    Exception refusal =
        assertThrows(
            IllegalArgumentException.class, () -> Endpoint.start(fake.sampler(), wildcard));
    assertTrue(refusal.getMessage().contains("token"));
    try (Endpoint endpoint = Endpoint.start(fake.sampler(), wildcard.withToken("secret"))) {
      int port = endpoint.uri().getPort();
      assertEquals(401, status(port, "/heap", "Host: localhost"));
      assertEquals(200, status(port, "/heap", "Host: shop\r\nAuthorization: Bearer secret"));
    }
  }

  @Test
  void clientsThatStallDontKeepOthersOut() throws IOException {
    List<Socket> stalled = new ArrayList<>();
    try (Endpoint endpoint = Endpoint.start(fake.sampler(), 0)) {
      int port = endpoint.uri().getPort();
      for (int i = 0; i < 24; i++) {
        stalled.add(open(port, "GET /heap HTTP/1.1\r\nHost: loc"));
      }
      assertEquals(200, status(port, "/heap", "Host: localhost"));
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void mountsInTheProgramsOwnServer() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    JdkHandler handler = JdkHandler.of(ProfileHandler.of(fake.sampler()));
    server.createContext("/memory", handler);
    server.createContext("/debug/pprof/", handler);
    server.start();
    try {
      int port = server.getAddress().getPort();
      for (String path :
          List.of("/memory/profile.json", "/memory/debug/pprof/heap", "/debug/pprof/allocs")) {
        assertEquals(200, status(port, path, "Host: localhost"), path);
      }
      assertEquals(404, status(port, "/memory/other", "Host: localhost"));
    } finally {
      server.stop(0);
    }
  }
}
