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
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.web.filter.ServerHttpObservationFilter;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;

/**
 * Runs each request in its route's region, and returns there for an async or an error dispatch. As
 * a filter it enters the route that is foreseen. As an interceptor it enters the one that Spring
 * has chosen, if that was not.
 */
final class RouteFilter implements Filter, AsyncHandlerInterceptor {
  private static final String CONTEXT = RouteFilter.class.getName();
  private static final String DISPATCH = Dispatch.class.getName();

  private final Routes routes;

  /** A request's first pass through the filters. It belongs to the thread that makes it. */
  private final class Dispatch {
    private final HttpServletRequest original;
    private final RegionContext outside = Statmem.capture();
    private final @Nullable String foreseen;
    private @Nullable Region entered;
    private boolean chosen;

    /** A forward or an include runs one handler inside another. */
    private int openHandlers;

    /** What was entered for the outermost handler, and is left with it. */
    private @Nullable Region late;

    Dispatch(HttpServletRequest original) {
      this.original = original;
      foreseen = routes.foresee(original);
    }

    Region enter(String name) {
      Region region = Statmem.region(name);
      entered = region;
      original.setAttribute(CONTEXT, Statmem.capture());
      return region;
    }

    void handlerBegins(HttpServletRequest request, Object handler) {
      openHandlers++;
      if (chosen) {
        return;
      }
      chosen = true;
      String pattern =
          !(handler instanceof ResourceHttpRequestHandler)
                  && request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE)
                      instanceof String matched
              ? matched
              : null;
      String name = RouteNames.of(request.getMethod(), pattern);
      if (foreseen == null) {
        late = enter(name);
      } else if (!foreseen.equals(name)) {
        routes.correct(original, foreseen, request.getMethod(), pattern);
        Region away = outside.enter();
        Region route = enter(name);
        late =
            () -> {
              route.close();
              away.close();
            };
      }
      if (entered != null) {
        // Not sooner, since the filters that begin a trace come after ours.
        TraceIds.label(entered, ServerHttpObservationFilter.findObservationContext(request));
      }
    }

    void handlerEnds() {
      if (--openHandlers == 0 && late != null) {
        late.close();
        late = null;
      }
    }
  }

  RouteFilter(Routes routes) {
    this.routes = routes;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() == DispatcherType.REQUEST
        && request instanceof HttpServletRequest http) {
      Dispatch dispatch = new Dispatch(http);
      request.setAttribute(DISPATCH, dispatch);
      try (Region unused = dispatch.foreseen == null ? null : dispatch.enter(dispatch.foreseen)) {
        chain.doFilter(request, response);
      } finally {
        request.removeAttribute(DISPATCH);
        if (dispatch.foreseen == null && !dispatch.chosen) {
          dispatch.enter(RouteNames.UNMATCHED).close();
        }
      }
    } else if (request.getAttribute(CONTEXT) instanceof RegionContext context) {
      try (Region unused = context.enter()) {
        chain.doFilter(request, response);
      }
    } else {
      chain.doFilter(request, response);
    }
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (request.getAttribute(DISPATCH) instanceof Dispatch dispatch) {
      dispatch.handlerBegins(request, handler);
    }
    return true;
  }

  @Override
  public void afterCompletion(
      HttpServletRequest request,
      HttpServletResponse response,
      Object handler,
      @Nullable Exception failure) {
    afterConcurrentHandlingStarted(request, response, handler);
  }

  @Override
  public void afterConcurrentHandlingStarted(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (request.getAttribute(DISPATCH) instanceof Dispatch dispatch) {
      dispatch.handlerEnds();
    }
  }
}
