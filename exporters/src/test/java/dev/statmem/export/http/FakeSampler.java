package dev.statmem.export.http;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes snapshots and nothing else. Each adds 1,000 bytes in "a b" and 24 outside it. */
final class FakeSampler {
  final List<String> calls = new CopyOnWriteArrayList<>();
  volatile boolean failing;
  volatile Runnable beforeSnapshot = () -> {};

  private final Ledger ledger = new Ledger("run", 0);
  private final SiteRow inRegion = ledger.addSite(site(List.of("a b")));
  private final SiteRow outside = ledger.addSite(site(List.of()));
  private final SiteRow virtual =
      ledger.addSite(new SiteKey(List.of(), false, "zlib", List.of(), "zlib"));

  private static SiteKey site(List<String> regions) {
    return new SiteKey(List.of(Frame.of("Cart", "add", null, 1)), false, "byte[]", regions, null);
  }

  /** Its plain snapshots are all as of the last collection. */
  Sampler sampler() {
    return (Sampler)
        Proxy.newProxyInstance(
            Sampler.class.getClassLoader(),
            new Class<?>[] {SamplerServices.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("newUnsampledThread")) {
                Thread thread = new Thread((Runnable) arguments[1], (String) arguments[0]);
                thread.setDaemon(true);
                return thread;
              } else if (method.getName().equals("snapshot")) {
                assertEquals(SnapshotRequest.AS_OF_LAST_COLLECTION, arguments[0]);
              }
              calls.add(method.getName());
              beforeSnapshot.run();
              return snapshot();
            });
  }

  private synchronized Profile snapshot() {
    ledger.count(inRegion, 1000, 1, 0);
    ledger.count(outside, 24, 1, 0);
    ledger.count(virtual, 5, 1, 0);
    Health health =
        new HealthBuilder(Engine.JVMTI, "fake")
            .count(Counter.FAILED_SNAPSHOTS, failing ? 1 : 0)
            .build();
    return ledger.snapshot(calls.size() * 1_000_000_000L, health);
  }
}
