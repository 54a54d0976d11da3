package dev.statmem.spring;

import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** {@link StatmemEndpoint} for WebFlux. Public for Actuator. */
@WebEndpoint(id = "statmem")
public final class ReactiveStatmemEndpoint {
  private final ActuatorHandler handler;

  ReactiveStatmemEndpoint(Sampling sampling) {
    handler = new ActuatorHandler(sampling);
  }

  /** Answers as Statmem's own endpoint does. */
  @ReadOperation(produces = "*/*")
  public Mono<WebEndpointResponse<Resource>> read(
      @Selector(match = Selector.Match.ALL_REMAINING) String[] path) {
    return Mono.deferContextual(
        context -> {
          ServerWebExchange exchange =
              ServerWebExchangeContextFilter.getExchange(context).orElseThrow();
          ServerHttpRequest http = exchange.getRequest();
          ActuatorHandler.Request request =
              new ActuatorHandler.Request(
                  http.getMethod().name(),
                  String.join("/", path),
                  http.getURI().getRawQuery(),
                  http.getHeaders()::getFirst);
          return Mono.fromCallable(
                  () -> handler.answer(request, exchange.getResponse().getHeaders()::set))
              .subscribeOn(Schedulers.boundedElastic());
        });
  }
}
