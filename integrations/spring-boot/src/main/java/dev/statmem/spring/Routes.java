package dev.statmem.spring;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Names a request's region before any filter has run. It goes by method and path alone, since
 * Spring's own matching may read the request's body.
 */
final class Routes {
  static final String UNMATCHED = "(unmatched)";
  static final Set<String> METHODS =
      Set.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

  private static final int MAX_ROUTES = 10_000;

  /** Spring's handler of static files, which gets every URL that nothing else does. */
  private static final String EVERYTHING = "/**";

  private record Route(PathPattern pattern, String name) {}

  /**
   * The routes of one method, which never change: by their one path, and the most specific first.
   */
  private record Table(Map<String, String> literals, List<Route> patterns) {}

  // Replaced under the lock; read by anyone.
  private volatile Map<String, Table> tables = Map.of();
  private int size;

  /**
   * @param path below the dispatcher servlet, as it was sent
   */
  String nameOf(String method, String path) {
    Table table = tables.get(method);
    if (table == null) {
      return UNMATCHED;
    }
    String name = table.literals.get(path);
    if (name != null) {
      return name;
    }
    PathContainer parsed = PathContainer.parsePath(path);
    for (Route route : table.patterns) {
      if (route.pattern.matches(parsed)) {
        return route.name;
      }
    }
    return UNMATCHED;
  }

  /** Learns the pattern that Spring has matched, if the request had been given another name. */
  void correct(String name, String method, String pattern) {
    boolean right =
        name.length() == method.length() + 1 + pattern.length() && name.endsWith(pattern);
    if (!right && !pattern.equals(EVERYTHING)) {
      add(method, List.of(pattern));
    }
  }

  synchronized void add(String method, List<String> patterns) {
    Table known = tables.getOrDefault(method, new Table(Map.of(), List.of()));
    List<Route> added = new ArrayList<>();
    for (String pattern : METHODS.contains(method) ? Set.copyOf(patterns) : Set.<String>of()) {
      String name = method + " " + pattern;
      try {
        if (size < MAX_ROUTES
            && known.patterns.stream().noneMatch(route -> route.name.equals(name))) {
          added.add(new Route(PathPatternParser.defaultInstance.parse(pattern), name));
          size++;
        }
      } catch (PatternParseException e) {
        // Only the older Ant matcher takes this pattern, so its requests stay unmatched.
      }
    }
    if (added.isEmpty()) {
      return;
    }
    Map<String, String> literals = new HashMap<>(known.literals);
    for (Route route : added) {
      if (!route.pattern.hasPatternSyntax()) {
        literals.put(route.pattern.getPatternString(), route.name);
      }
    }
    added.addAll(known.patterns);
    added.sort(Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR));
    Map<String, Table> changed = new HashMap<>(tables);
    changed.put(method, new Table(literals, added));
    tables = changed;
  }
}
