package dev.statmem.ledger.verdict;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.HeapUse.Fullness;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Growth.Family;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words one verdict: what follows the name of its kind, on one line. */
final class Headline {
  private static final int MAX_NAMED = 3;
  private static final String MARK =
      "give the agent mark-every=TIME, or call Statmem.mark(label) after each unit of work.";

  /** What would break the line or drive a terminal. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

  private final Judgement judgement;
  private final Profile profile;
  private final @Nullable Unexplained rise;
  private final StringBuilder text = new StringBuilder();
  private boolean namesCode;

  Headline(Judgement judgement) {
    this.rise = judgement.unexplained();
    this.judgement = judgement;
    this.profile = judgement.profile;
  }

  String text() {
    Growth growth = judgement.growth();
    Finding shrinking = judgement.shrinking;
    if (growth == null) {
      inconclusive();
    } else if (growth.grows()) {
      growing(growth);
      say(judgement.obstacle != null, "The heap itself has no verdict.");
    } else if (shrinking != null) {
      text.append(
          pace(growth, shrinking) + " in " + name(shrinking.kind()) + ", and no site grows.");
    } else {
      text.append("no growth found; ").append(bounds(growth));
      Point last = growth.axis.stops.get(growth.axis.lastStop());
      say(!growth.axis.perMark, "That is as of " + time(last.timeNanos()) + ".");
    }
    double softBytes = judgement.softBytes();
    say(
        10 * softBytes > Usage.sum(profile.sitesOf(null)).live().bytes(),
        Units.bytes(softBytes) + " are softly held, which is no leak.");
    room();
    ForgottenBuffers forgotten = profile.health().forgottenBuffers();
    text.append(forgotten == null ? "" : " " + forgotten.describe());
    resident();
    String guess = judgement.own.describeGuess();
    say(namesCode && guess != null, String.valueOf(guess));
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> String.format(Locale.ROOT, "\\\\u%04x", found.group().codePointAt(0)));
  }

  private void say(boolean applies, String sentence) {
    text.append(applies ? " " + sentence : "");
  }

  private void growing(Growth growth) {
    Finding first = judgement.leading();
    List<Finding> sites = judgement.growing(Family.SITE);
    if (first == null) {
      return;
    }
    text.append(pace(growth, first)).append(" in ");
    if (first.line() != null) {
      text.append(line(first));
    } else if (sites.contains(first)) {
      int others = sites.size() - 1;
      text.append(name(first.sites().get(0).key()))
          .append(
              others == 0
                  ? "."
                  : ", and " + others + (others == 1 ? " more site." : " more sites."));
    } else if (first.sites().isEmpty()) {
      text.append(
          first.kind() == null
              ? "the heap, by the JVM's own count; no line has samples enough to stand out."
              : name(first.kind()) + ", by the JVM's own count. The agent would name the line.");
    } else {
      List<String> regions = growth.growingRegions();
      text.append(regions.isEmpty() ? name(first.kind()) : "region " + regions.get(0))
          .append("; no site stands out, but the fastest is ")
          .append(name(first.sites().get(0).key()) + ".");
    }
    if (OffHeap.THREAD.equals(first.kind())) {
      text.append(" That is reserved stack, for about ")
          .append(Math.round(first.pace().value() / stackBytes(first)))
          .append(" more threads" + unit(growth) + ".");
    }
    say(
        first.letGo(),
        "It stood at " + Units.bytes(first.lastBytes()) + " until it was let go at the end.");
    judgement.growing(Family.LINE).stream()
        .filter(line -> text.indexOf(String.valueOf(line.line())) < 0)
        .findFirst()
        .ifPresent(line -> text.append(" Also " + pace(growth, line) + " in " + line(line)));
  }

  private double stackBytes(Finding threads) {
    Usage usage = Usage.sum(threads.sites());
    List<Point> points = profile.history().points();
    Resident.Counts counts = points.get(points.size() - 1).resident().counts();
    return threads.sites().isEmpty()
        ? (double) counts.reservedStackBytes() / counts.threads()
        : usage.allocated().bytes() / usage.allocated().objects();
  }

  private void inconclusive() {
    text.append(obstacle());
    List<Finding> suspects = judgement.suspects();
    say(
        !suspects.isEmpty(),
        suspects.stream()
            .limit(MAX_NAMED)
            .map(one -> Units.bytes(one.risenBytes()) + " in " + name(one.sites().get(0).key()))
            .collect(Collectors.joining(" and by ", "Surviving bytes rose by ", ".")));
  }

  private String obstacle() {
    List<Point> points = profile.history().points();
    int shown = judgement.evidence.stops.size();
    if (!profile.health().liveTracking()) {
      return "live tracking is off; set maxLiveSamples above 0.";
    } else if (points.isEmpty() && profile.run().derived()) {
      return "this sum or difference has no timeline; take the verdict of a snapshot.";
    } else if (rise != null) {
      return "the process's resident size grows by about "
          + Units.bytes(rise.bytesPerMinute())
          + " per minute that neither the heap nor a tracked kind explains. "
          + (profile.sitesOf(OffHeap.MALLOC).isEmpty()
              ? "Run the agent with malloc=true to follow native libraries."
              : "Ask the JVM with -XX:NativeMemoryTracking=summary.");
    } else if (judgement.obstacle == Judgement.Obstacle.RAN_OUT) {
      return "no steady rise was seen before the heap was full.";
    } else if (judgement.obstacle == Judgement.Obstacle.NEW_RISE) {
      return "the heap has risen since "
          + time(judgement.since.timeNanos())
          + ", too recently to tell whether that goes on.";
    } else if (points.stream().anyMatch(point -> point.label() != null && !point.showsLiveness())) {
      return "marks could not collect the heap; use a garbage collector that collects (not Epsilon)"
          + " and allow System.gc(), or see the health's notes.";
    } else if (judgement.obstacle == Judgement.Obstacle.STALE) {
      String what = judgement.evidence.perMark ? "no mark" : "no collection";
      return what + " has shown what is live since " + time(judgement.since.timeNanos()) + advice();
    } else if (points.stream().anyMatch(point -> point.showsLiveness() && !point.bySite())) {
      return "too many sites turn over to keep their history; set a larger interval or a lower maxSites.";
    }
    return (shown == 0 ? "no collection has" : "only " + shown + " of the collections have")
        + " shown what is live, and a verdict needs "
        + (Axis.MIN_STEPS + 1)
        + advice();
  }

  private String advice() {
    String why =
        switch (profile.health().watch()) {
          case ON -> null;
          case OFF -> "it is off";
          case PAUSE_TOO_LONG -> "a full collection would stop the program for over 250 ms";
          case EXPLICIT_GC_DISABLED -> "-XX:+DisableExplicitGC forbids that";
          case CLEARS_SOFT_REFERENCES -> "Shenandoah would clear the program's soft references";
          case NO_CYCLE -> "G1 starts no concurrent cycle on request here";
          case NO_SHIM -> "Statmem's native library is not loaded";
          case NO_COLLECTOR -> "this garbage collector is unknown, or frees nothing";
        };
    return why == null
        ? "; let the program run for longer."
        : ". The leak watch collects nothing, since " + why + "; " + MARK;
  }

  private void room() {
    Point ranOut = judgement.ranOut;
    Point latest = judgement.latestEvidence();
    Finding first = judgement.leading();
    Forecast forecast = judgement.forecast();
    OutOfMemory error = profile.health().outOfMemory();
    if (error != null) {
      error(error);
    }
    if (ranOut != null) {
      say(
          error == null || !error.ofHeap(),
          "The heap ran out at " + time(ranOut.timeNanos()) + ".");
      return;
    } else if (latest != null && latest.heap().is(Fullness.NEARLY_FULL)) {
      text.append(" The heap is nearly full with " + latest.heap().describe() + " in use.");
    }
    if (forecast == null || (error != null && !error.ofHeap())) {
      return;
    }
    String when = " in about " + Units.roughly(forecast.seconds()) + ".";
    if (forecast.limit() != Forecast.Limit.HEAP) {
      text.append(
              forecast.limit() == Forecast.Limit.METASPACE
                  ? " At this pace metaspace reaches its limit of "
                  : " At this pace the process reaches its container's limit of ")
          .append(Units.bytes((double) forecast.limitBytes()) + when);
    } else if (first != null) {
      boolean held = first.sites().stream().anyMatch(site -> !site.holders().isEmpty());
      text.append(
              held ? " At this pace the heap will" : " Unless that is softly held, the heap may")
          .append(" be full" + when);
    }
  }

  private void error(OutOfMemory error) {
    Frame frame = judgement.own.namingFrame(error.stack());
    namesCode |= frame != null;
    text.append(" An OutOfMemoryError (" + error.message() + ") was thrown at ")
        .append(time(error.timeNanos()))
        .append(frame == null ? "" : " in " + frame)
        .append(
            error.sizeBytes() == 0
                ? "."
                : ", for " + Units.bytes((double) error.sizeBytes()) + ".");
  }

  private void resident() {
    List<Point> points = profile.history().points();
    Resident last = points.isEmpty() ? Resident.NONE : points.get(points.size() - 1).resident();
    if (rise != null && judgement.growth() != null) {
      text.append(" The process's resident size grows by about ")
          .append(Units.bytes(rise.bytesPerMinute()))
          .append(" per minute that neither the heap nor a tracked kind explains.");
    }
    say(
        last.wasRead() && last.totalBytes() == 0,
        "Whether the process's resident size grows is not known on this system.");
  }

  private static String bounds(Growth growth) {
    List<@Nullable String> kinds =
        new ArrayList<>(growth.resourceKinds().stream().limit(MAX_NAMED).toList());
    kinds.add(0, null);
    return kinds.stream()
        .map(
            kind ->
                Units.bytes(Math.max(0, growth.ofTotal(kind).high()))
                    + unit(growth)
                    + " in "
                    + name(kind))
        .collect(Collectors.joining(", ", "can't rule out ", "."));
  }

  /** Returns a moment of the run in UTC. Unlike an age, it reads the same in a later replay. */
  private String time(long timeNanos) {
    return Instant.ofEpochMilli(profile.run().startEpochMillis())
        .plusNanos(timeNanos)
        .truncatedTo(ChronoUnit.SECONDS)
        .toString();
  }

  private String line(Finding line) {
    namesCode = true;
    String kind = line.kind() == null ? "" : " of " + name(line.kind());
    return line.sites().size() + " sites" + kind + " from " + line.line() + ".";
  }

  private static String pace(Growth growth, Finding finding) {
    Estimate pace = finding.pace();
    String low = Units.bytes(pace.low());
    String high = Units.bytes(pace.high());
    return Units.bytes(pace.value())
        + unit(growth)
        + (low.equals(high) ? "" : " (" + low + " to " + high + ")");
  }

  private static String unit(Growth growth) {
    return growth.axis.perMark ? " per mark" : " per minute";
  }

  private static String name(@Nullable String kind) {
    return kind == null ? "the heap" : "resource " + kind;
  }

  private String name(SiteKey key) {
    String what = OffHeap.describe(key);
    Frame frame = judgement.own.namingFrame(key.stack());
    namesCode |= frame != null;
    return (frame == null ? what : what + " from " + frame) + OffHeap.aside(key);
  }
}
