package dev.statmem.spring;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Statmem;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import java.io.IOException;
import org.springframework.web.servlet.HandlerMapping;

/** Runs each request in its route's region, and returns there for an async or an error dispatch. */
final class RouteFilter implements Filter {
  private static final String CONTEXT = RouteFilter.class.getName();

  private final Routes routes;

  RouteFilter(Routes routes) {
    this.routes = routes;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.REQUEST
        && request instanceof HttpServletRequest http) {
      String name = nameOf(http);
      try (Region unused = Statmem.region(name)) {
        request.setAttribute(CONTEXT, Statmem.capture());
        chain.doFilter(request, response);
      }
      if (request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE)
          instanceof String pattern) {
        routes.correct(name, http.getMethod(), pattern);
      }
    } else if (request.getAttribute(CONTEXT) instanceof RegionContext context) {
      try (Region unused = context.enter()) {
        chain.doFilter(request, response);
      }
    } else {
      chain.doFilter(request, response);
    }
  }

  private String nameOf(HttpServletRequest request) {
    try {
      boolean prefixed = request.getHttpServletMapping().getMappingMatch() == MappingMatch.PATH;
      int start =
          request.getContextPath().length() + (prefixed ? request.getServletPath().length() : 0);
      return routes.nameOf(request.getMethod(), request.getRequestURI().substring(start));
    } catch (RuntimeException malformed) {
      return Routes.UNMATCHED;
    }
  }
}
