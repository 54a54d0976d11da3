package dev.statmem.tests.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.export.http.Endpoint;
import dev.statmem.export.http.ProfileHandler;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** Runs on a JVM that lacks {@code jdk.httpserver}. */
public final class NoServerScenarios {
  private NoServerScenarios() {}

  public static void onlyTheEndpointIsMissing() throws IOException {
    try (Sampler sampler = Statmem.start()) {
      Exception refusal =
          assertThrows(IllegalStateException.class, () -> Endpoint.start(sampler, 0));
      assertTrue(refusal.getMessage().contains("jdk.httpserver"), refusal.getMessage());

      List<Object> statuses = new ArrayList<>();
      Class<ProfileHandler.Exchange> type = ProfileHandler.Exchange.class;
      Object exchange =
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (proxy, method, arguments) ->
                  switch (method.getName()) {
                    case "method" -> "GET";
                    case "path" -> "/debug/pprof/heap";
                    case "header" -> "localhost";
                    case "isFromLoopback" -> true;
                    case "respond" -> statuses.add(arguments[0]);
                    default -> null;
                  });
      ProfileHandler.of(sampler).handle(type.cast(exchange));
      assertEquals(List.of(200), statuses);
    }
  }
}
