package dev.statmem.spring;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Statmem;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.resource.ResourceWebHandler;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.Scannable;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * Runs each WebFlux request in its route's region, from the moment that Spring has chosen the
 * route. The request's operators find it in their Reactor context, and enter it for each signal.
 */
final class ReactiveRoutes implements WebFilter, Ordered, AutoCloseable {
  /** Operators that only pass their source's signals on, on the same thread. */
  private static final Pattern PASSING =
      Pattern.compile(
          "reactor\\.core\\.publisher\\.(Mono|Flux)(Map|Filter|Peek|PeekTerminal|Handle|Hide|Next"
              + "|ContextWrite|DoFinally|DefaultIfEmpty|IgnoreElements|OnAssembly|Lift)(Fuseable)?");

  private static final ClassValue<Boolean> PASSES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return PASSING.matcher(type.getName()).matches();
        }
      };

  private final String hook = "statmem-" + Integer.toHexString(hashCode());

  /** One request. Its signals may come on several threads at once. */
  private static final class Request {
    private final ServerWebExchange exchange;
    private final RegionContext outside = Statmem.capture();

    // Written under the lock; read by anyone.
    private volatile @Nullable RegionContext route;

    Request(ServerWebExchange exchange) {
      this.exchange = exchange;
    }

    RegionContext regions() {
      RegionContext known = route;
      if (known != null) {
        return known;
      }
      Object pattern = exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
      if (pattern == null) {
        return outside;
      }
      boolean isFile =
          exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE)
              instanceof ResourceWebHandler;
      return begin(isFile ? null : pattern.toString());
    }

    /** The entry closes at once, and lasts as long as the work that is done in it. */
    synchronized RegionContext begin(@Nullable String pattern) {
      RegionContext known = route;
      if (known == null) {
        String name = RouteNames.of(exchange.getRequest().getMethod().name(), pattern);
        try (Region unused = outside.enter();
            Region region = Statmem.region(name)) {
          TraceIds.label(
              region, ServerRequestObservationContext.findCurrent(exchange.getAttributes()));
          known = Statmem.capture();
          route = known;
        }
      }
      return known;
    }
  }

  ReactiveRoutes() {
    Function<? super Publisher<Object>, ? extends Publisher<Object>> lift =
        Operators.liftPublisher(
            (operator, next) -> {
              Request request = next.currentContext().getOrDefault(Request.class, null);
              return request == null ? next : new SignalsInRegion<>(next, request::regions);
            });
    Hooks.onEachOperator(
        hook, operator -> staysInRegion(operator) ? operator : lift.apply(operator));
  }

  /** A plain value needs no region, nor does what only passes on the signals of one that has it. */
  private static boolean staysInRegion(Object operator) {
    if (operator instanceof Callable) {
      return true;
    }
    Object source =
        PASSES.get(operator.getClass())
            ? Scannable.from(operator).scanUnsafe(Scannable.Attr.PARENT)
            : null;
    return source != null && (source instanceof Callable || PASSES.get(source.getClass()));
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    Request request = new Request(exchange);
    return chain
        .filter(exchange)
        .doFinally(signal -> request.begin(/* pattern= */ null))
        .contextWrite(context -> context.put(Request.class, request));
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void close() {
    Hooks.resetOnEachOperator(hook);
  }
}
