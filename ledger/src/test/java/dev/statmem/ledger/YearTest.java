package dev.statmem.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Timeline;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A year of a service whose stacks keep changing, through the ledger alone. */
class YearTest {
  /** So coarse that a year's few samples weigh what those of 1 GB a second would. */
  private static final long INTERVAL_BYTES = 16L << 30;

  private static final int MAX_SITES = 200;
  private static final int SESSIONS = 40;
  private static final int HOURS = 365 * 24;
  private static final int SAMPLES_PER_HOUR = Integer.getInteger("year.samplesPerHour", 200);

  @Test
  void staysFlatAndAccountsForEverySample() {
    ChangingProgram program = new ChangingProgram(MAX_SITES);
    // As if earlier years had taken the ids, the counts and the sums past 32 bits and beyond.
    long past = 1L << 33;
    Tally heavy = new Tally(past, 1e17, 1e15, 1e22, 1e19, 1e22);
    program.ledger.restore(
        new LedgerState(
            new LedgerState.Totals(past, past, 0, past, Tally.ZERO, heavy, heavy, past),
            List.of(
                new LedgerState.SavedSite(
                    0, SiteKey.lost(null), Usage.ZERO, Tally.ZERO, Lifetimes.NONE)),
            List.of(),
            TimelineData.EMPTY,
            List.of(),
            Peak.NONE,
            0,
            null));
    Deque<Entry> sessions = new ArrayDeque<>();
    Profile yesterday = program.snapshot();
    for (int hour = 1; hour <= HOURS; hour++) {
      for (int i = 1; i < SAMPLES_PER_HOUR; i++) {
        program.churn(hour * 10L + i % 20, 64, INTERVAL_BYTES);
      }
      sessions.add(program.keep(hour * 10L, 64, INTERVAL_BYTES));
      if (sessions.size() > SESSIONS) {
        program.free(sessions.remove());
      }
      program.collect(Duration.ofHours(1).toNanos());
      if (hour % 24 == 0) {
        Profile today = program.snapshot();
        assertEquals(
            24L * SAMPLES_PER_HOUR, today.since(yesterday).heap().allocatedBytes().sampleCount());
        assertTrue(today.sites().size() <= MAX_SITES + 2);
        assertTrue(today.history().spans().size() < 2000);
        yesterday = today;
      }
    }
    double sampleBytes = 64 / Poisson.chance(64, INTERVAL_BYTES);
    long samples = (long) HOURS * SAMPLES_PER_HOUR;
    Health health = yesterday.health();
    assertEquals(Duration.ofDays(365), yesterday.duration());
    assertEquals(samples, yesterday.heap().allocatedBytes().sampleCount());
    assertEquals(1, yesterday.heap().allocatedBytes().value() / (samples * sampleBytes), 1e-7);
    assertEquals(
        List.of(past + samples, (long) SESSIONS),
        List.of(health.followedSamples(), health.liveSamples()));
    assertEquals(health.followedSamples(), health.liveSamples() + health.deadSamples());
    List<Timeline.Point> points = yesterday.timeline().points();
    assertTrue(points.size() <= TimelineData.MAX_POINTS);
    assertEquals(SESSIONS * sampleBytes, points.get(points.size() - 1).liveBytes().value(), 1000);
    assertEquals(SESSIONS * sampleBytes, program.ledger.heapTotals().live().bytes(), 1000);
    assertEquals(Verdict.Kind.STEADY, yesterday.verdict().kind(), yesterday.verdict()::toString);
  }
}
