package dev.statmem.tests.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.statmem.Sampler;
import dev.statmem.export.http.ProfileHandler;
import dev.statmem.internal.spi.SamplerServices;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Serves {@link Bookshop} at a path with no slash at its end, as Spring Boot's Actuator does, and
 * with no header but the content's type. Each snapshot follows one more round.
 */
final class ServedBookshop implements AutoCloseable {
  private static final String PATH = "/actuator/statmem";

  /** Each request's path and query. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  private volatile Bookshop shop = new Bookshop(); // The server's one thread runs it.
  private final HttpServer server;
  private volatile int nextStatus;
  private volatile String nextType = "";

  ServedBookshop() throws IOException {
    shop.run(9);
    Sampler sampler =
        (Sampler)
            Proxy.newProxyInstance(
                Sampler.class.getClassLoader(),
                new Class<?>[] {SamplerServices.class},
                (proxy, method, arguments) ->
                    method.getName().equals("snapshotWithHolders")
                        ? Bookshop.withHolders(shop.run(1))
                        : shop.run(1));
    ProfileHandler handler = ProfileHandler.of(sampler).withHolders(true);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        PATH,
        http -> {
          requests.add(http.getRequestURI().toString());
          int status = nextStatus;
          nextStatus = 0;
          if (status == 0) {
            handler.handle(new Call(http));
          } else {
            byte[] body = "Try again in <b>7 s</b>.".getBytes(UTF_8);
            new Call(http).respond(status, Map.of("Content-Type", nextType), body);
          }
        });
    server.start();
  }

  String url() {
    return "http://localhost:" + server.getAddress().getPort() + PATH;
  }

  void restart() {
    shop = new Bookshop("again");
  }

  /** Answers the next request with this, and with no profile. */
  void answerNextWith(int status, String contentType) {
    nextType = contentType;
    nextStatus = status;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private record Call(HttpExchange http) implements ProfileHandler.Exchange {
    @Override
    public String method() {
      return http.getRequestMethod();
    }

    @Override
    public String path() {
      return http.getRequestURI().getPath().substring(PATH.length());
    }

    @Override
    public String query() {
      return http.getRequestURI().getRawQuery();
    }

    @Override
    public String header(String name) {
      return http.getRequestHeaders().getFirst(name);
    }

    @Override
    public boolean isFromLoopback() {
      return true;
    }

    @Override
    public void respond(int status, Map<String, String> headers, byte[] body) throws IOException {
      try (http) {
        headers.forEach(http.getResponseHeaders()::set);
        http.sendResponseHeaders(status, body.length);
        http.getResponseBody().write(body);
      }
    }
  }
}
