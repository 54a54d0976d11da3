package dev.statmem.export.http;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Model;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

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

  /** Takes the interfaces that it has beside {@link Sampler}. */
  Sampler sampler(Class<?>... others) {
    return (Sampler)
        Proxy.newProxyInstance(
            Sampler.class.getClassLoader(),
            Stream.concat(Stream.of(Sampler.class), Stream.of(others)).toArray(Class<?>[]::new),
            (proxy, method, arguments) -> {
              calls.add(method.getName());
              beforeSnapshot.run();
              return snapshot();
            });
  }

  private synchronized Profile snapshot() {
    ledger.count(inRegion, 1000, 1, 0);
    ledger.count(outside, 24, 1, 0);
    ledger.count(virtual, 5, 1, 0);
    HealthData health =
        HealthData.builder(Engine.JVMTI, "fake")
            .count(Counter.FAILED_SNAPSHOTS, failing ? 1 : 0)
            .build();
    return Model.get().profile(ledger.snapshot(calls.size() * 1_000_000_000L, health));
  }
}
