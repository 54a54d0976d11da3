package dev.statmem.spring;

import static dev.statmem.spring.RouteNames.METHODS;
import static dev.statmem.spring.RouteNames.UNMATCHED;
import static java.util.stream.Collectors.groupingBy;

import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.condition.AbstractRequestCondition;
import org.springframework.web.servlet.mvc.condition.RequestCondition;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Foresees a request's route before any filter has run, so that its region covers the filters.
 * Spring's own matching can't run that early: it may read the body, and it runs the program's code.
 * Each forecast is checked against Spring's choice, and one that has failed is not made again.
 */
final class Routes {
  private static final int MAX_ROUTES = 10_000;

  /** As Spring ranks them: by pattern, and then the one that asks for more. */
  private static final Comparator<Route> BEST_FIRST =
      Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR)
          .thenComparing(route -> -route.conditions.size());

  /**
   * @param conditions on parameters, headers and media types
   * @param custom whether it also has a condition of the program's own
   */
  private record Route(
      PathPattern pattern, String name, List<RequestCondition<?>> conditions, boolean custom) {}

  /** The routes of one method, which never change: by their one path, and all, the best first. */
  private record Table(Map<String, List<Route>> literals, List<Route> all) {
    static final Table EMPTY = new Table(Map.of(), List.of());
  }

  // Replaced under the lock; read by anyone.
  private volatile Map<String, Table> tables = Map.of();
  private int size;

  /** The names that were foreseen wrongly. It has at most one for each route. */
  private final Set<String> doubted = ConcurrentHashMap.newKeySet();

  /** Returns the name of the request's route, or null if only Spring can tell. */
  @Nullable String foresee(HttpServletRequest request) {
    try {
      Preview preview = new Preview(request);
      Route route = match(preview);
      String name = route == null ? UNMATCHED : route.name;
      boolean sure = (route == null || !route.custom) && !preview.lackedTheBody();
      return sure && !doubted.contains(name) ? name : null;
    } catch (RuntimeException malformed) {
      return null;
    }
  }

  private @Nullable Route match(Preview request) {
    Table table = tables.getOrDefault(request.getMethod(), Table.EMPTY);
    String path = request.pathBelowServlet();
    for (Route route : table.literals.getOrDefault(path, List.of())) {
      if (accepts(route, request)) {
        return route;
      }
    }
    PathContainer parsed = PathContainer.parsePath(path);
    for (Route route : table.all) {
      if (route.pattern.matches(parsed) && accepts(route, request)) {
        return route;
      }
    }
    return null;
  }

  private static boolean accepts(Route route, Preview request) {
    for (RequestCondition<?> condition : route.conditions) {
      if (condition.getMatchingCondition(request) == null) {
        return false;
      }
    }
    return true;
  }

  /**
   * Learns from a forecast that was wrong.
   *
   * @param request as it was foreseen
   * @param method as Spring saw it
   * @param pattern what Spring matched, or null if that was no route
   */
  synchronized void correct(
      HttpServletRequest request, String foreseen, String method, @Nullable String pattern) {
    String name = RouteNames.of(method, pattern);
    List<Route> known = tables.getOrDefault(method, Table.EMPTY).all;
    if (pattern != null
        && METHODS.contains(method)
        && known.stream().noneMatch(route -> route.name.equals(name))) {
      add(method, routesOf(method, Set.of(pattern), List.of(), /* custom= */ false));
    }
    if (!name.equals(foresee(request))) {
      doubted.add(foreseen);
    }
  }

  synchronized void addAll(List<RequestMappingInfo> mappings) {
    for (String method : METHODS) {
      List<Route> routes = new ArrayList<>();
      for (RequestMappingInfo mapping : mappings) {
        if (takes(mapping, RequestMethod.valueOf(method))) {
          boolean custom = mapping.getCustomCondition() != null;
          routes.addAll(
              routesOf(method, mapping.getPatternValues(), conditionsOf(mapping), custom));
        }
      }
      add(method, routes);
    }
  }

  private static boolean takes(RequestMappingInfo mapping, RequestMethod method) {
    Set<RequestMethod> methods = mapping.getMethodsCondition().getMethods();
    return methods.isEmpty()
        || methods.contains(method)
        || (method == RequestMethod.HEAD && methods.contains(RequestMethod.GET));
  }

  private static List<RequestCondition<?>> conditionsOf(RequestMappingInfo mapping) {
    List<RequestCondition<?>> conditions = new ArrayList<>();
    // Parameters come last, since a form's body hides them and the others may settle it.
    for (AbstractRequestCondition<?> condition :
        List.of(
            mapping.getHeadersCondition(),
            mapping.getConsumesCondition(),
            mapping.getProducesCondition(),
            mapping.getParamsCondition())) {
      if (!condition.isEmpty()) {
        conditions.add(condition);
      }
    }
    return List.copyOf(conditions);
  }

  private static List<Route> routesOf(
      String method, Set<String> patterns, List<RequestCondition<?>> conditions, boolean custom) {
    List<Route> routes = new ArrayList<>();
    for (String pattern : patterns) {
      try {
        PathPattern parsed = PathPatternParser.defaultInstance.parse(pattern);
        routes.add(new Route(parsed, RouteNames.of(method, pattern), conditions, custom));
      } catch (PatternParseException e) {
        // Only the older Ant matcher takes this pattern, so its requests wait for Spring's choice.
      }
    }
    return routes;
  }

  private void add(String method, List<Route> routes) {
    List<Route> all =
        new ArrayList<>(routes.subList(0, Math.min(routes.size(), MAX_ROUTES - size)));
    size += all.size();
    all.addAll(tables.getOrDefault(method, Table.EMPTY).all);
    all.sort(BEST_FIRST);
    Map<String, List<Route>> literals =
        all.stream()
            .filter(route -> !route.pattern.hasPatternSyntax())
            .collect(groupingBy(route -> route.pattern.getPatternString()));
    Map<String, Table> changed = new HashMap<>(tables);
    changed.put(method, new Table(literals, all));
    tables = changed;
  }
}
