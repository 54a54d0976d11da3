package dev.statmem.export.text;

import static java.util.stream.Collectors.joining;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.Units;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.naming.OwnCode;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** How far to trust a report: intervals, coverage, losses and notes. */
final class HealthTable {
  private HealthTable() {}

  static Table of(Profile profile, OwnCode own, int top) {
    Health health = profile.health();
    Table table = new Table("How far to trust this", "ll");
    table.row(
        "time",
        Figures.duration(profile.duration())
            + ", up to "
            + profile.time().truncatedTo(ChronoUnit.SECONDS));
    String guess = own.describeGuess();
    if (guess != null) {
      table.row("lines", guess + " own= or --own replaces the guess.");
    }
    table.row("engine", health.engine() + " on " + health.jvm());
    table.row("interval", interval(health.intervalBytes()));
    ownIntervals(table, "region", health.regionIntervalBytes(), top);
    ownIntervals(table, "resource", health.resourceIntervalBytes(), top);
    OptionalDouble coverage = health.coverage();
    table.row(
        "coverage",
        coverage.isPresent()
            ? Figures.percent(coverage.getAsDouble()) + " of the bytes that the JVM counted"
            : "unknown: the JVM gave no count");
    if (health.liveTracking()) {
      table.row("leak watch", watch(health, health.watch()));
    }
    String allowance = Figures.percent(health.biasAllowance());
    table.row(
        "±",
        "reaches the farther end of the 95% interval"
            + (health.biasAllowance() > 0
                ? ", which allows " + allowance + " for the JVM's bias"
                : ""));
    table.row("losses", losses(health));
    if (health.inexact()) {
      table.row("inexact", "samples at interval 0 were lost, so counts are not exact");
    }
    ForgottenBuffers forgotten = health.forgottenBuffers();
    health.notes().stream()
        .filter(note -> forgotten == null || !note.equals(forgotten.describe()))
        .forEach(note -> table.row("note", note));
    return table;
  }

  private static String watch(Health health, WatchState state) {
    long rounds = health.counters().getOrDefault(Counter.WATCH_ROUNDS.key(), 0L);
    long millis = health.counters().getOrDefault(Counter.WATCH_CPU_MILLIS.key(), 0L);
    return state == WatchState.OFF
        ? "off"
        : rounds
            + (rounds == 1 ? " round, for " : " rounds, for ")
            + millis
            + " ms of CPU time at most";
  }

  private static void ownIntervals(Table table, String noun, Map<String, Long> intervals, int top) {
    intervals.entrySet().stream()
        .limit(top)
        .forEach(own -> table.row("", noun + " " + own.getKey() + ": " + interval(own.getValue())));
    table.leftOut(intervals.size() - top, "");
  }

  private static String interval(long meanBytes) {
    return meanBytes == 0
        ? "0, every allocation"
        : Units.bytes((double) meanBytes) + " between samples, on average";
  }

  private static String losses(Health health) {
    String losses =
        Arrays.stream(Counter.values())
            .filter(counter -> counter.isLoss() && health.counters().containsKey(counter.key()))
            .map(
                counter ->
                    counter.name().toLowerCase(Locale.ROOT).replace('_', ' ')
                        + " "
                        + health.counters().get(counter.key()))
            .collect(joining(", "));
    return losses.isEmpty() ? "none" : losses;
  }
}
