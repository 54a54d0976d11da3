package dev.statmem.spring;

import dev.statmem.micrometer.StatmemMetrics;
import io.micrometer.core.instrument.binder.MeterBinder;
import jakarta.servlet.DispatcherType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Starts a sampler, and adds the parts that the application's other libraries allow. */
@AutoConfiguration
@ConditionalOnProperty(name = "statmem.enabled", havingValue = "true", matchIfMissing = true)
public final class StatmemAutoConfiguration {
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

    @Bean
    FilterRegistrationBean<RouteFilter> statmemRouteFilter() {
      FilterRegistrationBean<RouteFilter> filter =
          new FilterRegistrationBean<>(new RouteFilter(routes));
      filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
      filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
      return filter;
    }

    /** Other sorts of route, such as functional ones, are learnt at their first request. */
    @Bean
    @Lazy(false)
    SmartInitializingSingleton statmemRoutes(
        ObjectProvider<RequestMappingInfoHandlerMapping> mappings) {
      return () -> {
        for (String method : Routes.METHODS) {
          List<String> patterns = new ArrayList<>();
          mappings.stream()
              .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
              .filter(info -> takes(info, RequestMethod.valueOf(method)))
              .forEach(info -> patterns.addAll(info.getPatternValues()));
          routes.add(method, patterns);
        }
      };
    }

    private static boolean takes(RequestMappingInfo info, RequestMethod method) {
      Set<RequestMethod> methods = info.getMethodsCondition().getMethods();
      return methods.isEmpty()
          || methods.contains(method)
          || (method == RequestMethod.HEAD && methods.contains(RequestMethod.GET));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
  static final class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    StatmemEndpoint statmemEndpoint(Sampling sampling) {
      return new StatmemEndpoint(sampling);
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
