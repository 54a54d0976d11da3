package dev.statmem.sampler.aggregate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Captures;
import dev.statmem.sampler.intake.Channel;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LiveTableTest {
  private static final Channel HEAP = new Channel(0, null);
  private static final int MIB = 1 << 20;

  private final SplittableRandom random = new SplittableRandom(5);
  private Ledger ledger;
  private LiveTable table;

  private void start(int maxSamples, PinLimit pins, long pinLimitBytes) {
    ledger = new Ledger("run", 0);
    table = new LiveTable(ledger, maxSamples, () -> false, pins, () -> pinLimitBytes, random);
  }

  private SiteRow site(String type, Channel channel) {
    return ledger.addSite(new SiteKey(List.of(), false, type, List.of(), channel.resourceKind()));
  }

  private Capture add(SiteRow site, Channel channel, long sizeBytes) {
    Capture capture = Captures.of(null, channel, sizeBytes, 0);
    table.add(capture, site, null);
    return capture;
  }

  private Profile snapshot() {
    return ledger.snapshot(
        1, new HealthBuilder(Engine.JVMTI, "").liveBackedByCollection(true).build());
  }

  private Estimate live(String type) {
    return snapshot().filter(site -> site.type().equals(type)).heap().liveBytes();
  }

  @Test
  void fiveTimesOverfullIsUnbiasedWhoeverDiesLater() {
    int trials = 500;
    double sum = 0;
    double variance = 0;
    int held = 0;
    double trueBytes = 250 * 100 + 250 * 1000;
    for (int trial = 0; trial < trials; trial++) {
      start(200, PinLimit.NONE, 0);
      SiteRow site = site("mixed", HEAP);
      List<Capture> doomed = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        Capture capture = add(site, HEAP, i < 500 ? 100 : 1000);
        if (i % 2 == 0) {
          doomed.add(capture);
        }
        assertTrue(table.samples().size() <= 200);
      }
      doomed.forEach(table::release);
      Estimate live = live("mixed");
      sum += live.value();
      variance += live.standardError() * live.standardError();
      held += live.low() <= trueBytes && trueBytes <= live.high() ? 1 : 0;
    }
    assertEquals(trueBytes, sum / trials, 6 * Math.sqrt(variance) / trials);
    assertTrue(held >= 0.92 * trials, held + " intervals held the truth");
  }

  @Test
  void heapSamplesDoNotCrowdOutAFewHandles() {
    start(100, PinLimit.NONE, 0);
    Channel files = new Channel(1, "file");
    SiteRow handles = site("file", files);
    SiteRow heap = site("byte[]", HEAP);
    for (int i = 0; i < 10_000; i++) {
      add(i % 1000 == 0 ? handles : heap, i % 1000 == 0 ? files : HEAP, i % 1000 == 0 ? 1 : MIB);
    }
    Estimate open = snapshot().resource("file").liveObjects();
    assertEquals(List.of(10.0, 10.0), List.of(open.low(), open.high()));
  }

  @Test
  void resourcesAreWeighedApartFromTheHeap() {
    start(100, PinLimit.NONE, 0);
    Channel buffers = new Channel(1, "direct");
    add(site("byte[]", HEAP), HEAP, 100);
    add(site("direct", buffers), buffers, MIB);
    assertEquals(100, table.likelyLive(true).bytes());
    assertEquals(MIB, table.likelyLive(false).bytes());
  }

  @Test
  void oneSlotIsEnough() {
    start(1, PinLimit.NONE, 0);
    SiteRow site = site("byte[]", HEAP);
    for (int i = 0; i < 100; i++) {
      add(site, HEAP, 100);
    }
    assertEquals(1, table.samples().size());
    assertEquals(10_000, live("byte[]").value(), 1e-6);
  }

  @Test
  void pinnedBytesStayWithinTheLimitAndASiteKeepsItsOneBuffer() {
    start(10_000, new PinLimit(MIB / 2, MIB), 32L * MIB);
    add(site("buffer", HEAP), HEAP, 16 * MIB);
    SiteRow churn = site("churn", HEAP);
    for (int i = 0; i < 1000; i++) {
      add(churn, HEAP, MIB);
      assertTrue(
          table.samples().stream().mapToLong(sample -> sample.pinnedBytes).sum() <= 36L * MIB);
    }
    assertEquals(16 * MIB, live("buffer").low());
    assertEquals(1000.0 * MIB, live("churn").value(), 1);
  }

  @Test
  void twoLargeBuffersOfOneSiteStayExact() {
    start(10_000, new PinLimit(MIB / 2, MIB), 32L * MIB);
    SiteRow site = site("buffer", HEAP);
    Capture dropped = add(site, HEAP, 16 * MIB + 16);
    add(site, HEAP, 16 * MIB + 16);
    table.release(dropped);
    assertEquals(16 * MIB + 16, live("buffer").value());
    assertEquals(List.of(), table.notes());
  }

  @Test
  void largeOwnersCountAgainstThePinLimitAndThinningIsTold() {
    start(10_000, new PinLimit(MIB / 2, MIB), 32L * MIB);
    Channel textures = new Channel(1, "texture");
    SiteRow site = site("owner", textures);
    long[] owner = new long[MIB / 8];
    for (int i = 0; i < 1000; i++) {
      table.add(Captures.of(owner, textures, 10, 0), site, null);
    }
    assertTrue(table.samples().size() <= 18, table.samples().size() + " samples");
    assertEquals(10_000, snapshot().resource("texture").liveBytes().value(), 1e-6);
    assertTrue(table.notes().get(0).contains("of large objects"), table.notes()::toString);
    Reference.reachabilityFence(owner);
  }

  @Test
  void aLargeSampleThatFillsTheLimitDoesNotThinTheSmallOnes() {
    start(10_000, new PinLimit(0, 2 * MIB), MIB);
    add(site("large", HEAP), HEAP, MIB);
    SiteRow leak = site("leak", HEAP);
    for (int i = 0; i < 400; i++) {
      add(leak, HEAP, 1024);
    }
    // Only the first can have lost a duel, while it was its site's only one.
    assertTrue(table.samples().size() >= 400, table.samples().size() + " samples");
    for (int i = 0; i < 10_000; i++) {
      add(leak, HEAP, 1024);
      assertTrue(table.pinnedBytes() <= 2 * MIB + MIB / 2 + MIB / 8);
    }
  }

  @Test
  void aBufferThatKeepsDoublingIsAlwaysKnownExactly() {
    for (PinLimit pins : List.of(new PinLimit(MIB / 2, MIB), new PinLimit(0, 2 * MIB))) {
      start(10_000, pins, MIB);
      SiteRow buffer = site("buffer", HEAP);
      List<Capture> outgrown = new ArrayList<>();
      for (long bytes = 2 * MIB; bytes < 1024L * MIB; bytes *= 2) {
        outgrown.add(add(buffer, HEAP, bytes));
        assertTrue(table.pinnedBytes() <= bytes + bytes / 2);
      }
      add(buffer, HEAP, 1024L * MIB);
      outgrown.forEach(table::release);
      assertEquals(1024.0 * MIB, live("buffer").value());
      assertEquals(0, live("buffer").standardError());
    }
  }

  @Test
  void manySitesCannotPinWithoutBound() {
    start(10_000, new PinLimit(MIB / 2, MIB), 32L * MIB);
    for (int i = 0; i < 1000; i++) {
      add(site("site " + i, HEAP), HEAP, MIB);
    }
    assertTrue(table.samples().size() <= 68, table.samples().size() + " samples");
    assertEquals(1000.0 * MIB, snapshot().heap().liveBytes().value(), 1);
  }
}
