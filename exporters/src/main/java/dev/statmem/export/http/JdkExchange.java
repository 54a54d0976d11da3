package dev.statmem.export.http;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An exchange of the JDK's server, as {@link ProfileHandler} takes it. */
final class JdkExchange implements ProfileHandler.Exchange {
  /** The server keeps a buffer of twice the largest write for as long as the connection lasts. */
  private static final int CHUNK_BYTES = 16 << 10;

  private final HttpExchange exchange;
  private final Runnable beforeResponse;

  JdkExchange(HttpExchange exchange, Runnable beforeResponse) {
    this.exchange = exchange;
    this.beforeResponse = beforeResponse;
  }

  @Override
  public String method() {
    return exchange.getRequestMethod();
  }

  @Override
  public String path() {
    String path = Objects.requireNonNullElse(exchange.getRequestURI().getPath(), "");
    String mount = exchange.getHttpContext().getPath();
    return path.startsWith(mount) ? path.substring(mount.length()) : path;
  }

  @Override
  public @Nullable String query() {
    return exchange.getRequestURI().getRawQuery();
  }

  @Override
  public @Nullable String header(String name) {
    return exchange.getRequestHeaders().getFirst(name);
  }

  @Override
  public boolean isFromLoopback() {
    return exchange.getRemoteAddress().getAddress().isLoopbackAddress();
  }

  @Override
  public void respond(int status, Map<String, String> headers, byte[] body) throws IOException {
    beforeResponse.run();
    headers.forEach(exchange.getResponseHeaders()::set);
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    OutputStream out = exchange.getResponseBody();
    for (int at = 0; at < body.length; at += CHUNK_BYTES) {
      out.write(body, at, Math.min(CHUNK_BYTES, body.length - at));
    }
  }
}
