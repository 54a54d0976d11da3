package dev.statmem.export.http;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Immutable settings for an {@link Endpoint}. Begin with {@link #defaults()}. */
public final class EndpointOptions {
  private static final EndpointOptions DEFAULTS = new EndpointOptions(null, 0, null, false);

  final @Nullable String host;
  final int port;
  final @Nullable String token;
  final boolean findsHolders;

  private EndpointOptions(
      @Nullable String host, int port, @Nullable String token, boolean findsHolders) {
    this.findsHolders = findsHolders;
    this.host = host;
    this.port = port;
    this.token = token;
  }

  /** Returns the defaults: loopback, any free port, no token and no holders. */
  public static EndpointOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Sets the port; 0 takes any free one, which {@link Endpoint#uri()} then shows.
   *
   * @throws IllegalArgumentException if it is not from 0 to 65535
   */
  public EndpointOptions withPort(int port) {
    if (port < 0 || port > 0xFFFF) {
      throw new IllegalArgumentException(
          "The port is " + port + "; pass 1 to 65535, or 0 for any free port.");
    }
    return new EndpointOptions(host, port, token, findsHolders);
  }

  /**
   * Sets the name or address to listen on, such as {@code 0.0.0.0}. Any but loopback needs a token.
   *
   * @throws NullPointerException if the host is null
   * @throws IllegalArgumentException if it is empty
   */
  public EndpointOptions withHost(String host) {
    if (Objects.requireNonNull(host, "host is null; pass one such as 0.0.0.0").isBlank()) {
      throw new IllegalArgumentException("The host is empty; pass one such as 0.0.0.0.");
    }
    return new EndpointOptions(host, port, token, findsHolders);
  }

  /**
   * Demands this token of every request, as a bearer token or as the password of any user.
   *
   * @throws NullPointerException if the token is null
   * @throws IllegalArgumentException if the token is empty, or not printable ASCII without spaces
   */
  public EndpointOptions withToken(String token) {
    return new EndpointOptions(host, port, Access.checkToken(token), findsHolders);
  }

  /** Allows {@code holders=1}, which pauses the program. See {@link ProfileHandler#withHolders}. */
  public EndpointOptions withHolders(boolean allowed) {
    return new EndpointOptions(host, port, token, allowed);
  }
}
