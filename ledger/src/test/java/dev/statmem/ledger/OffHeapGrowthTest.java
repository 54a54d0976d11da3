package dev.statmem.ledger;

import static dev.statmem.ledger.SimulatedProgram.DEFAULT_INTERVAL_BYTES;
import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.ledger.verdict.ProcessParts;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Verdicts from the timeline's ticks, in programs that hardly collect. */
class OffHeapGrowthTest {
  private static final Resident LEVEL = new Resident(300 * MB, 20 * MB, 100 * MB, 30 * MB);

  private SimulatedProgram program = new SimulatedProgram(7, DEFAULT_INTERVAL_BYTES);

  private int site(String kind, String type, String... classes) {
    List<Frame> stack =
        List.of(classes).stream().map(name -> Frame.of(name, "newChunk", null, 0)).toList();
    return program.site(new SiteKey(stack, false, type, List.of(), kind));
  }

  private void tick(int seconds, IntFunction<Resident> second) {
    for (int i = 0; i < seconds; i++) {
      program.tick(second.apply(i));
    }
  }

  private void leakFor(int seconds, int... sites) {
    tick(
        seconds,
        i -> {
          for (int site : sites) {
            program.allocate(site, 5 * MB);
          }
          return LEVEL;
        });
  }

  private OptionalDouble unexplained() {
    return program.verdict().unexplainedBytesPerMinute();
  }

  private static Resident plus(long bytes, long fileBytes, long heapBytes, long codeBytes) {
    return new Resident(
        LEVEL.totalBytes() + bytes,
        LEVEL.fileBytes() + fileBytes,
        LEVEL.heapBytes() + heapBytes,
        LEVEL.codeBytes() + codeBytes);
  }

  @Test
  void whatOnlyAReleaseEndsGrowsWithoutACollection() {
    leakFor(60, site("unsafe", "unsafe", "Shop"));
    Verdict verdict = program.verdict();
    assertEquals(Verdict.Kind.GROWING, verdict.kind(), verdict::toString);
    Estimate pace = verdict.resourceGrowth("unsafe").orElseThrow();
    assertEquals(300.0 * MB, pace.value(), 5 * pace.standardError());
    assertTrue(verdict.growth().orElseThrow().low() <= 0, "nothing is claimed of the heap");
    assertTrue(verdict.timeUntilHeapIsFull().isEmpty());
    assertEquals(List.of(), program.profile().timeline().points());
  }

  @Test
  void whatACollectionMayFreeIsOnlyNamedUntilOneHasRun() {
    leakFor(60, site("zlib", "java.util.zip.Deflater", "Shop"));
    assertTrue(
        program.verdict().toString().matches("INCONCLUSIVE: .* rose by .*zlib from Shop.*"),
        program.verdict()::toString);
    program.collect(true, null);
    assertEquals(Verdict.Kind.GROWING, program.verdict().kind());
  }

  @Test
  void whatTheLastCollectionFreesWasNoLeak() {
    int site = site("direct", "java.nio.DirectByteBuffer", "Shop");
    leakFor(60, site);
    program.free(site, 1);
    program.collect(true, null);
    assertEquals(Verdict.Kind.INCONCLUSIVE, program.verdict().kind());
  }

  @Test
  void aBufferIsBlamedBeforeItsFasterChunk() {
    int chunk = site("unsafe", "unsafe", "io.netty.buffer.PoolArena$DirectArena", "Innocent");
    leakFor(60, chunk, chunk, site("bytebuf", "bytebuf", "Guilty"));
    Verdict verdict = program.verdict();
    assertTrue(verdict.toString().contains("resource bytebuf from Guilty"), verdict::toString);
    assertFalse(verdict.toString().contains("Innocent"), verdict::toString);
    assertEquals(2, verdict.growingSites().size());
  }

  /** The verdict allows 1% of false alarms, and 9 of 200 lies five sigma above that. */
  @Test
  void releasedTrafficSeldomGrows() {
    int alarms = 0;
    for (int seed = 0; seed < 200; seed++) {
      program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
      int site = site("bytebuf", "bytebuf", "Shop");
      tick(
          40,
          i -> {
            program.free(site, 0.5);
            program.allocate(site, 1 + program.random.nextInt(20) * MB);
            return LEVEL;
          });
      alarms += program.verdict().kind() == Verdict.Kind.GROWING ? 1 : 0;
    }
    assertTrue(alarms <= 9, alarms + " false alarms");
  }

  @Test
  void aRiseThatNothingExplainsIsGivenWithItsPace() {
    // A compilation takes 80 MB now and then.
    tick(120, i -> plus(3 * MB * i + (i % 7 == 0 ? 80 * MB : 0), i * MB, 0, 0));
    assertEquals(120.0 * MB, unexplained().orElseThrow(), 1);
    assertTrue(
        program
            .verdict()
            .toString()
            .matches("INCONCLUSIVE: the process's .* 114 MiB per .*malloc=true.*"),
        program.verdict()::toString);
  }

  @Test
  void aCodeCacheThatIsFlushedKeepsItsPages() {
    tick(60, i -> plus(0, 0, 0, (60 - i) * MB));
    assertEquals(OptionalDouble.empty(), unexplained());
  }

  private static Resident counted(long metaspaceBytes, long threads, long limitBytes) {
    return new Resident(
        300 * MB + metaspaceBytes + threads * 100_000,
        20 * MB,
        100 * MB,
        30 * MB + metaspaceBytes,
        threads * 100_000,
        limitBytes,
        new Resident.Counts(metaspaceBytes, 200 * MB, threads, threads * MB));
  }

  private Verdict after(int seconds, IntFunction<Resident> second) {
    program = new SimulatedProgram(7, DEFAULT_INTERVAL_BYTES);
    for (int i = 0; i < seconds; i++) {
      program.tick(second.apply(i));
      program.resident = second.apply(i);
      program.collect(true, null);
    }
    return program.verdict();
  }

  @Test
  void aLevelHeapIsNotSteadyWhileTheRestGrows() {
    assertEquals(Verdict.Kind.STEADY, after(30, i -> LEVEL).kind());
    assertEquals(Verdict.Kind.INCONCLUSIVE, after(30, i -> plus(MB * i, 0, 0, 0)).kind());
  }

  @Test
  void theHeapThatLeakedClassesTakeDoesNotHideThem() {
    program = new SimulatedProgram(7, DEFAULT_INTERVAL_BYTES);
    int site = program.site("Class");
    for (int second = 0; second < 30; second++) {
      program.allocate(site, 2 * MB);
      program.resident = counted(2 * MB * second, 20, 0);
      program.collect(true, null);
    }
    assertEquals(List.of("class"), program.verdict().growingResourceKinds());
    assertEquals(1, program.verdict().growingSites().size());
  }

  @Test
  void theJvmsCountsShowLeaksButNoStartUpAndNoPool() {
    assertEquals(
        List.of("class"), after(30, i -> counted(2 * MB * i, 20, 0)).growingResourceKinds());
    assertEquals(
        List.of("thread"), after(30, i -> counted(MB, 20 + 5 * i, 0)).growingResourceKinds());
    Verdict started =
        after(30, i -> counted(4 * MB * Math.min(i, 20), 20 + 10 * Math.min(i, 20), 0));
    assertEquals(Verdict.Kind.STEADY, started.kind(), started::toString);
  }

  @Test
  void theForecastIsForTheLimitThatComesFirst() {
    String roomy = after(30, i -> counted(2 * MB * i, 20, 1_000 * MB)).toString();
    assertTrue(roomy.contains("metaspace reaches its limit of 191 MiB"), roomy);
    String tight = after(30, i -> counted(2 * MB * i, 20, 360 * MB)).toString();
    assertTrue(tight.contains("its container's limit of 343 MiB"), tight);

    ProcessParts process = ProcessParts.of(new Judgement(program.profile()));
    assertEquals(360 * MB, process.limitBytes());
    assertEquals(
        (double) process.totalBytes(),
        process.parts().stream().mapToDouble(ProcessParts.Part::bytes).sum());
    assertEquals(
        List.of("metaspace"),
        process.parts().stream()
            .filter(ProcessParts.Part::grows)
            .map(ProcessParts.Part::name)
            .toList());
  }

  @Test
  void classesFromTheClassPathAreNoLeak() {
    for (String loader : List.of("jdk.internal.loader.BuiltinClassLoader", "shop.Plugins")) {
      program = new SimulatedProgram(7, DEFAULT_INTERVAL_BYTES);
      List<Frame> stack =
          List.of(
              Frame.of("java.lang.ClassLoader", "defineClass", null, 0),
              Frame.of(loader, "defineClass", null, 0));
      int site = program.site(new SiteKey(stack, false, "shop.Rule*", List.of(), "class"));
      for (int i = 0; i < 10; i++) {
        program.allocate(site, 5 * MB);
        program.collect(true, null);
      }
      assertEquals(
          loader.startsWith("shop") ? Verdict.Kind.GROWING : Verdict.Kind.STEADY,
          program.verdict().kind());
    }
  }

  @Test
  void theHeapAKindAndFilesExplainARise() {
    int site = site("segment", "segment", "Shop");
    tick(
        120,
        i -> {
          program.allocate(site, 4 * MB);
          return plus(11 * MB * i, 2 * MB * i, 4 * MB * i, 0);
        });
    assertTrue(unexplained().isEmpty());
    assertTrue(
        program.profile().filter(one -> false).verdict().unexplainedBytesPerMinute().isEmpty());
  }

  @Test
  void aStepAndARiseThatHasEndedAreNoGrowth() {
    tick(120, i -> plus(i > 80 ? 500 * MB : 0, 0, 0, 0));
    assertTrue(unexplained().isEmpty());
    program = new SimulatedProgram(7, DEFAULT_INTERVAL_BYTES);
    tick(120, i -> plus(5 * MB * Math.min(i, 75), 0, 0, 0));
    assertTrue(unexplained().isEmpty());
  }

  @Test
  void aLeakThatBeginsAfterAMonthIsSeenWithinAnHour() {
    program.nanosPerPoint = 60_000_000_000L;
    tick(30 * 24 * 60, i -> LEVEL);
    tick(60, i -> plus(5 * MB * i, 0, 0, 0));
    assertEquals(5.0 * MB, unexplained().orElseThrow(), 1);
    assertTrue(program.profile().history().points().size() <= TimelineData.MAX_POINTS);
  }
}
