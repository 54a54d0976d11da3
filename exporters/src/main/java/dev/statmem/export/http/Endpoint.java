package dev.statmem.export.http;

import dev.statmem.Sampler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.Objects;

/**
 * A server for a {@link ProfileHandler}, so that {@code go tool pprof URL} and a browser can read
 * the running program. Its threads are daemons: it doesn't keep the JVM alive.
 */
public final class Endpoint implements AutoCloseable {
  private final JdkServer server;
  private final URI uri;

  private Endpoint(JdkServer server, InetAddress address) {
    this.server = server;
    // A wildcard is no address to connect to.
    String host = address.isAnyLocalAddress() ? "localhost" : address.getHostAddress();
    try {
      uri = new URI("http", null, host, server.port(), "/", null, null);
    } catch (URISyntaxException e) {
      server.close();
      throw new IllegalArgumentException("No URL can name the host " + host + ".", e);
    }
  }

  /**
   * Serves on a loopback port. See {@link #start(Sampler, EndpointOptions)}.
   *
   * @throws IOException if the port can't be opened
   * @throws IllegalArgumentException if it is not from 0 to 65535
   * @throws IllegalStateException if the JVM lacks {@code jdk.httpserver}
   * @throws NullPointerException if the sampler is null
   */
  public static Endpoint start(Sampler sampler, int port) throws IOException {
    return start(sampler, EndpointOptions.defaults().withPort(port));
  }

  /**
   * Starts to serve. A failed start leaves nothing running.
   *
   * @throws IOException if the port is in use, or the host is not this machine
   * @throws IllegalArgumentException if the host is not loopback and there is no token
   * @throws IllegalStateException if the runtime lacks the module {@code jdk.httpserver}
   * @throws NullPointerException if an argument is null
   */
  public static Endpoint start(Sampler sampler, EndpointOptions options) throws IOException {
    Objects.requireNonNull(options, "options is null; pass EndpointOptions.defaults()");
    ProfileHandler handler =
        options.token == null
            ? ProfileHandler.of(sampler)
            : ProfileHandler.of(sampler, options.token);
    InetAddress address = address(options);
    if (ModuleLayer.boot().findModule("jdk.httpserver").isEmpty()) {
      throw new IllegalStateException(
          "The endpoint needs the module jdk.httpserver. Add --add-modules=jdk.httpserver, on a"
              + " runtime that has it, or mount a ProfileHandler in the program's own server.");
    }
    try {
      InetSocketAddress socket = new InetSocketAddress(address, options.port);
      return new Endpoint(
          JdkServer.start(socket, handler.withHolders(options.findsHolders), new Workers(sampler)),
          address);
    } catch (IOException e) {
      throw new IOException(
          "The endpoint can't listen on "
              + address.getHostAddress()
              + " port "
              + options.port
              + " ("
              + e.getMessage()
              + "). Choose another port, or 0 for any free one.",
          e);
    }
  }

  private static InetAddress address(EndpointOptions options) throws IOException {
    if (options.host == null) {
      return InetAddress.getLoopbackAddress();
    }
    InetAddress address;
    try {
      address = InetAddress.getByName(options.host);
    } catch (UnknownHostException e) {
      throw new IOException("The endpoint's host " + options.host + " is unknown.", e);
    }
    if (!address.isLoopbackAddress() && options.token == null) {
      throw new IllegalArgumentException(
          "On "
              + options.host
              + " other machines could read the profiles. Set a token, with"
              + " EndpointOptions.withToken or the agent's http-token-file=, or stay on loopback.");
    }
    return address;
  }

  /** Returns the address of the report page, such as {@code http://127.0.0.1:6060/}. */
  public URI uri() {
    return uri;
  }

  /** Frees the port, ends open requests and threads, and leaves the sampler running. */
  @Override
  public void close() {
    server.close();
  }
}
