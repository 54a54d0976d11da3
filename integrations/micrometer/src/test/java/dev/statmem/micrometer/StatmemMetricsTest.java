package dev.statmem.micrometer;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class StatmemMetricsTest {
  @Test
  @Timeout(60)
  void hasTheEndpointsNamesAndAddsLateRegionsUpToACap() throws InterruptedException {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (Sampler sampler = Statmem.start()) {
      try (StatmemMetrics metrics = new StatmemMetrics(sampler)) {
        metrics.bindTo(registry);
        Statmem.acquire("texture", 1 << 30);
        for (int i = 0; i < 3; i++) {
          Statmem.region("GET /items/{id}").close();
        }
        awaitLine(registry, "statmem_region_entries_total{region=\"GET /items/{id}\"} 3.0");
        awaitLine(registry, "statmem_resource_live_bytes{kind=\"texture\"} 1.073741824E9");
        for (String start :
            List.of(
                "statmem_allocated_bytes_total ",
                "statmem_live_bytes ",
                "statmem_verdict{kind=\"INCONCLUSIVE\"} 1.0",
                "statmem_growth_bytes_per_second NaN",
                "statmem_region_allocated_bytes_total{region=\"GET /items/{id}\"} ")) {
          awaitLine(registry, start);
        }
        for (int i = 0; i < 100_000; i++) {
          Statmem.region("user " + i).close();
        }
        // The region from before and 499 of these have series of their own.
        awaitLine(registry, "statmem_region_entries_total{region=\"(other regions)\"} 99501.0");
        assertTrue(registry.getMeters().size() < 1020, registry.getMeters().size() + " meters");
      }
      assertEquals(List.of(), registry.getMeters());
    }
  }

  private static void awaitLine(PrometheusMeterRegistry registry, String start)
      throws InterruptedException {
    while (registry.scrape().lines().noneMatch(line -> line.startsWith(start))) {
      Thread.sleep(100);
    }
  }
}
