package com.shop;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** A service that names nothing of Statmem. Each route allocates 1 MB a request, somewhere else. */
@SpringBootApplication
@EnableAsync
public class Service {
  static final int REQUEST_BYTES = 1_000_000;
  static final AtomicInteger DECORATED = new AtomicInteger();
  static volatile Object sink;

  static String work() {
    for (int i = 0; i < 1000; i++) {
      sink = new byte[REQUEST_BYTES / 1000 - 16];
    }
    return "done";
  }

  /** Works while it is serialised. */
  public static class Lazy {
    public String getValue() {
      return work();
    }
  }

  @Component
  static class Worker {
    @Async
    public CompletableFuture<String> later() {
      return CompletableFuture.completedFuture(work());
    }
  }

  @RestController
  record Routes(Worker worker) {
    @GetMapping("/items/{id}")
    String item(@PathVariable String id) {
      return work();
    }

    /** Never runs, though its path is the better match for the requests that warm up. */
    @GetMapping(path = "/items/first", params = "q")
    String search() {
      return "found";
    }

    @GetMapping("/thread")
    String thread() {
      return Thread.currentThread().toString();
    }

    @GetMapping("/filtered/{id}")
    String filtered() {
      return "done";
    }

    @GetMapping("/async/{id}")
    CompletableFuture<String> async() {
      return worker.later();
    }

    @GetMapping("/dispatched/{id}")
    Callable<Lazy> dispatched() {
      return Lazy::new;
    }
  }

  @Bean
  RouterFunction<ServerResponse> functional() {
    return RouterFunctions.route()
        .GET("/functional/{id}", request -> ServerResponse.ok().body(work()))
        .build();
  }

  @Bean
  Filter workingFilter() {
    return (request, response, chain) -> {
      if (((HttpServletRequest) request).getRequestURI().contains("/filtered/")) {
        work();
      }
      chain.doFilter(request, response);
    };
  }

  @Bean
  TaskDecorator ownDecorator() {
    return task -> {
      DECORATED.incrementAndGet();
      return task;
    };
  }
}
