package dev.statmem.examples;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Counts one request exactly, across the threads that serve it, while the rest stays sampled. */
public final class FollowARequest {
  private FollowARequest() {}

  private record Line(int number) {}

  public static void main(String[] args) {
    ExecutorService pool = Statmem.propagate(Executors.newFixedThreadPool(2));
    try (Sampler sampler = Statmem.start()) {
      sampler.setRegionIntervalBytes("suspect", 0);
      for (String request : List.of("ordinary", "suspect", "ordinary")) {
        try (Region unused = Statmem.region(request)) {
          serve(pool);
        }
      }
      Profile lines =
          sampler
              .snapshot()
              .inRegion("suspect")
              .filter(site -> site.type().equals(Line.class.getName()));
      System.out.println("Lines made for the suspect request: " + lines.heap().allocatedObjects());
    } finally {
      pool.shutdown();
    }
  }

  private static void serve(ExecutorService pool) {
    // The wrapped pool carries the regions by itself. Any other executor needs them carried by
    // hand.
    RegionContext context = Statmem.capture();
    CompletableFuture.supplyAsync(() -> lines(100), pool)
        .thenApplyAsync(
            first -> {
              try (Region unused = context.enter()) {
                return lines(first.length / 2);
              }
            })
        .join();
  }

  private static Line[] lines(int count) {
    Line[] lines = new Line[count];
    for (int number = 0; number < count; number++) {
      lines[number] = new Line(number);
    }
    return lines;
  }
}
