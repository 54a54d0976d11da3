package dev.statmem.export.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The JDK's server. Apart from {@link Endpoint}, so that it loads only where its module exists. */
final class JdkServer {
  private static final int BACKLOG = 128;

  private final HttpServer server;
  private final Workers workers;
  private final AtomicBoolean closed = new AtomicBoolean();

  private JdkServer(InetSocketAddress address, ProfileHandler handler, Workers workers) {
    this.workers = workers;
    try {
      server = HttpServer.create(address, BACKLOG);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", exchange -> serve(handler, exchange));
    server.setExecutor(workers);
    workers.start();
    server.start();
  }

  static JdkServer start(InetSocketAddress address, ProfileHandler handler, Workers workers)
      throws IOException {
    try {
      // The server's threads take after their maker: so they are daemons, and pin no class loader.
      return CompletableFuture.supplyAsync(
              () -> new JdkServer(address, handler, workers),
              work -> workers.newThread(work).start())
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UncheckedIOException failure) {
        throw Objects.requireNonNull(failure.getCause());
      }
      throw e;
    }
  }

  private void serve(ProfileHandler handler, HttpExchange exchange) throws IOException {
    workers.requestRead();
    try (exchange) {
      handler.handle(new JdkExchange(exchange, workers::responding));
    }
  }

  int port() {
    return server.getAddress().getPort();
  }

  void close() {
    if (!closed.getAndSet(true)) {
      server.stop(0);
      workers.close();
    }
  }
}
