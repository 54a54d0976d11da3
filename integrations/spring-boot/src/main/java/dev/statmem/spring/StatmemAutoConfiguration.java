package dev.statmem.spring;

import dev.statmem.micrometer.StatmemMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Starts a sampler, and adds the parts that the application's other libraries allow. */
@AutoConfiguration
@ConditionalOnProperty(name = "statmem.enabled", havingValue = "true", matchIfMissing = true)
public final class StatmemAutoConfiguration {
  private static final String ACTUATOR =
      "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint";

  @Bean
  @Lazy(false)
  Sampling statmemSampling(Environment environment) {
    return Sampling.start(environment);
  }

  @Bean
  static TaskRegions statmemTaskRegions() {
    return new TaskRegions();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
  static final class Mvc {
    private final Routes routes = new Routes();
    private final RouteFilter routeFilter = new RouteFilter(routes);

    @Bean
    FilterRegistrationBean<RouteFilter> statmemRouteFilter() {
      FilterRegistrationBean<RouteFilter> filter = new FilterRegistrationBean<>(routeFilter);
      filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
      filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
      return filter;
    }

    /** Every handler mapping takes up a bean of this type, ahead of its other interceptors. */
    @Bean
    MappedInterceptor statmemRouteInterceptor() {
      return new MappedInterceptor(null, routeFilter);
    }

    /** Other sorts of route, such as functional ones, are learnt at their first request. */
    @Bean
    @Lazy(false)
    SmartInitializingSingleton statmemRoutes(
        ObjectProvider<RequestMappingInfoHandlerMapping> mappings) {
      return () ->
          routes.addAll(
              mappings.stream()
                  .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                  .toList());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  @ConditionalOnProperty(name = "statmem.follow", havingValue = "true", matchIfMissing = true)
  static final class WebFlux {
    @Bean
    ReactiveRoutes statmemRoutes() {
      return new ReactiveRoutes();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(name = ACTUATOR)
  static final class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    StatmemEndpoint statmemEndpoint(Sampling sampling) {
      return new StatmemEndpoint(sampling);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  @ConditionalOnClass(name = ACTUATOR)
  static final class ReactiveActuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    ReactiveStatmemEndpoint statmemEndpoint(Sampling sampling) {
      return new ReactiveStatmemEndpoint(sampling);
    }

    /** Lets the endpoint see its request. */
    @Bean
    @ConditionalOnAvailableEndpoint(endpoint = ReactiveStatmemEndpoint.class)
    @ConditionalOnMissingBean
    ServerWebExchangeContextFilter statmemExchangeFilter() {
      return new ServerWebExchangeContextFilter();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
  static final class Meters {
    @Bean
    MeterBinder statmemMetrics(Sampling sampling) {
      return sampling.sampler().<MeterBinder>map(StatmemMetrics::new).orElse(registry -> {});
    }
  }
}
