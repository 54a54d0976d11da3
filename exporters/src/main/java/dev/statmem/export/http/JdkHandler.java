package dev.statmem.export.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.util.Objects;

/**
 * Mounts a {@link ProfileHandler} in the program's own {@code com.sun.net.httpserver} server:
 *
 * <pre>{@code
 * server.createContext("/memory", JdkHandler.of(ProfileHandler.of(sampler)));
 * }</pre>
 *
 * <p>Give that server an executor, or a request with {@code seconds} holds up all others.
 */
@SuppressWarnings("exports") // Whoever has such a server reads its module already.
public final class JdkHandler implements HttpHandler {
  private final ProfileHandler handler;

  private JdkHandler(ProfileHandler handler) {
    this.handler = handler;
  }

  /** Returns a handler that serves the routes below the path of its context. */
  public static JdkHandler of(ProfileHandler handler) {
    return new JdkHandler(Objects.requireNonNull(handler, "handler is null"));
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      handler.handle(new JdkExchange(exchange, () -> {}));
    }
  }
}
