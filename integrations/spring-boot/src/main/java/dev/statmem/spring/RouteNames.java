package dev.statmem.spring;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Names a route's region. Whatever clients send, there are only so many names. */
final class RouteNames {
  static final String UNMATCHED = "(unmatched)";
  static final Set<String> METHODS =
      Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

  private RouteNames() {}

  static String of(String method, @Nullable String pattern) {
    return pattern != null && METHODS.contains(method) ? method + " " + pattern : UNMATCHED;
  }
}
