package dev.statmem.tests.export;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.List;

/** A server that never collects, and in ten seconds loses 9 MB of buffers in 10 MB of chunks. */
final class LeakyPool {
  private LeakyPool() {}

  static Profile profile() {
    Ledger ledger = new Ledger("pool", 0);
    Frame reads = Frame.of("com.shop.Server", "read", "Server.java", 7);
    Frame grows = Frame.of("io.netty.buffer.PoolArena$DirectArena", "newChunk", null, 0);
    SiteRow chunks =
        ledger.addSite(new SiteKey(List.of(grows, reads), false, "unsafe", List.of(), "unsafe"));
    SiteRow buffers =
        ledger.addSite(new SiteKey(List.of(reads), false, "bytebuf", List.of(), "bytebuf"));
    for (long second = 1; second <= 10; second++) {
      ledger.birth(chunks, 1_000_000, 1, 0);
      ledger.birth(buffers, 900_000, 1, 0);
      ledger.tick(
          second * 1_000_000_000, new Resident((50 + second) * 1_000_000, 0, 20_000_000, 0));
    }
    Health health = new HealthBuilder(Engine.JVMTI, "made up").liveTracking(true).build();
    return ledger.snapshot(10_500_000_000L, health);
  }
}
