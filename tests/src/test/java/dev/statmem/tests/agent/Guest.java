package dev.statmem.tests.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Sample;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A program that bundles its own statmem-api. */
public final class Guest {
  static final int SIZE_BYTES = 16 << 20;

  private static final List<Object> KEPT = new ArrayList<>();

  private Guest() {}

  /** Runs a main class in a class loader that shares only the JDK with the agent. */
  public static final class Container {
    /** Keeps the guest, and what it holds, alive until the exit. */
    private static ClassLoader loader;

    private Container() {}

    /** Takes the name of that class, and then its class path. */
    public static void main(String[] args) throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : List.of(args).subList(1, args.length)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      loader
          .loadClass(args[0])
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[0]);
    }
  }

  public static void main(String[] args) throws Exception {
    RegionContext context;
    try (Region unused = Statmem.region("tenant")) {
      context = Statmem.capture();
    }
    Thread worker = new Thread(() -> work(context));
    worker.start();
    worker.join();
    for (int i = 0; i < 3; i++) {
      Statmem.mark("round");
    }
    assertThrows(IllegalStateException.class, Statmem::start);
    assertEquals(Statmem.current(), Statmem.current());
    if (Statmem.current().isPresent()) {
      use(Statmem.current().get());
      System.out.println("used the sampler");
    }
  }

  private static void work(RegionContext context) {
    try (Region unused = context.enter()) {
      KEPT.add(new byte[SIZE_BYTES]);
      Statmem.track(KEPT, "texture", SIZE_BYTES).resize(2 * SIZE_BYTES);
      Statmem.acquire("lease", SIZE_BYTES).close();
    }
  }

  private static void use(Sampler sampler) throws Exception {
    sampler.setIntervalBytes(256 << 10);
    assertEquals(256 << 10, sampler.intervalBytes());
    assertThrows(IllegalArgumentException.class, () -> sampler.setIntervalBytes(-1));
    assertTrue(sampler.totals().allocatedBytes().value() >= SIZE_BYTES);

    CompletableFuture<Sample> heard = new CompletableFuture<>();
    try (Subscription unused =
        sampler.subscribe(sample -> sample.sizeBytes() >= SIZE_BYTES && heard.complete(sample))) {
      Profile task = sampler.measure("task", () -> KEPT.add(new byte[SIZE_BYTES]));
      assertEquals(SIZE_BYTES, task.sites().get(0).usage().liveBytes().value(), 100);
      assertEquals(List.of("task"), heard.get().regions());
    }
    IOException failure = new IOException();
    assertSame(
        failure,
        assertThrows(
            IOException.class,
            () ->
                sampler.measure(
                    "failing",
                    () -> {
                      throw failure;
                    })));

    Profile profile = sampler.snapshotAfterGc();
    assertEquals("work", profile.inRegion("tenant").sites().get(0).stack().get(0).methodName());
    assertEquals(
        3, profile.timeline().points().stream().filter(p -> "round".equals(p.label())).count());
    assertTrue(profile.verdict().toString().startsWith(profile.verdict().kind().name()));
  }
}
