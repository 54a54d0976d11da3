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

/** Words one verdict: on one line for logs, and in parts for the reports. */
public final class Headline {
  /**
   * Why there is no verdict.
   *
   * @param advice what to do about it, or ""
   */
  public record Obstacle(String reason, String advice) {}

  private static final int MAX_NAMED = 3;
  private static final String MARK =
      "give the agent mark-every=TIME, or call Statmem.mark(label) after each unit of work";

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
    } else if (shrinking != null) {
      text.append(
          pace(growth, shrinking) + " in " + name(shrinking.kind()) + ", and no site grows.");
    } else {
      text.append("no growth found; ").append(bounds(growth));
      Point last = growth.axis.stops.get(growth.axis.lastStop());
      say(!growth.axis.perMark, "That is as of " + time(last.timeNanos()) + ".");
    }
    limits().forEach(sentence -> say(true, sentence));
    forecast();
    asides().forEach(sentence -> say(true, sentence));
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

  /** Returns the stack that each of some threads reserves. */
  public double stackBytes(Finding threads) {
    Usage usage = Usage.sum(threads.sites());
    List<Point> points = profile.history().points();
    Resident.Counts counts = points.get(points.size() - 1).resident().counts();
    return threads.sites().isEmpty()
        ? (double) counts.reservedStackBytes() / counts.threads()
        : usage.allocated().bytes() / usage.allocated().objects();
  }

  private void inconclusive() {
    Obstacle obstacle = obstacle();
    text.append(obstacle.reason + (obstacle.advice.isEmpty() ? "" : "; " + obstacle.advice) + ".");
    List<Finding> suspects = judgement.suspects();
    say(
        !suspects.isEmpty(),
        suspects.stream()
            .limit(MAX_NAMED)
            .map(one -> Units.bytes(one.risenBytes()) + " in " + name(one.sites().get(0).key()))
            .collect(Collectors.joining(" and by ", "Surviving bytes rose by ", ".")));
  }

  public Obstacle obstacle() {
    List<Point> points = profile.history().points();
    int shown = judgement.evidence.stops.size();
    if (!profile.health().liveTracking()) {
      return new Obstacle("live tracking is off", "set maxLiveSamples above 0");
    } else if (points.isEmpty() && profile.run().derived()) {
      return new Obstacle(
          "this sum or difference has no timeline", "take the verdict of a snapshot");
    } else if (rise != null) {
      return new Obstacle(
          "the process's resident size grows by about " + unexplained(rise),
          profile.sitesOf(OffHeap.MALLOC).isEmpty()
              ? "run the agent with malloc=true to follow native libraries"
              : "ask the JVM with -XX:NativeMemoryTracking=summary");
    } else if (judgement.obstacle == Judgement.Hindrance.RAN_OUT) {
      return new Obstacle("no steady rise was seen before the heap was full", "");
    } else if (judgement.obstacle == Judgement.Hindrance.NEW_RISE) {
      return new Obstacle(
          "the heap has risen since "
              + time(judgement.since.timeNanos())
              + ", too recently to tell whether that goes on",
          "");
    } else if (points.stream().anyMatch(point -> point.label() != null && !point.showsLiveness())) {
      return new Obstacle(
          "marks could not collect the heap",
          "use a garbage collector that collects (not Epsilon) and allow System.gc(), or see the"
              + " health's notes");
    } else if (judgement.obstacle == Judgement.Hindrance.STALE) {
      String what = judgement.evidence.perMark ? "no mark" : "no collection";
      return lackOfEvidence(
          what + " has shown what is live since " + time(judgement.since.timeNanos()));
    } else if (points.stream().anyMatch(point -> point.showsLiveness() && !point.bySite())) {
      return new Obstacle(
          "too many sites turn over to keep their history",
          "set a larger interval or a lower maxSites");
    }
    return lackOfEvidence(
        (shown == 0 ? "no collection has" : "only " + shown + " of the collections have")
            + " shown what is live, and a verdict needs "
            + (Axis.MIN_STEPS + 1));
  }

  private static String unexplained(Unexplained rest) {
    return Units.bytes(rest.bytesPerMinute())
        + " per minute that neither the heap nor a tracked kind explains";
  }

  private Obstacle lackOfEvidence(String reason) {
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
        ? new Obstacle(reason, "let the program run for longer")
        : new Obstacle(reason + ". The leak watch collects nothing, since " + why, MARK);
  }

  /** Returns a sentence on each limit that has been reached, or nearly. */
  public List<String> limits() {
    List<String> all = new ArrayList<>();
    Point ranOut = judgement.ranOut;
    Point latest = judgement.latestEvidence();
    OutOfMemory error = profile.health().outOfMemory();
    if (error != null) {
      all.add(describe(error));
    }
    if (ranOut != null && (error == null || !error.ofHeap())) {
      all.add("The heap ran out at " + time(ranOut.timeNanos()) + ".");
    } else if (ranOut == null && latest != null && latest.heap().is(Fullness.NEARLY_FULL)) {
      all.add("The heap is nearly full with " + latest.heap().describe() + " in use.");
    }
    return all;
  }

  /** Returns the limit that will be reached first, unless one has been. */
  public @Nullable Forecast openForecast() {
    OutOfMemory error = profile.health().outOfMemory();
    return judgement.ranOut != null || (error != null && !error.ofHeap())
        ? null
        : judgement.forecast();
  }

  /** Words a forecast of a limit outside the heap. */
  public static String describe(Forecast forecast) {
    return (forecast.limit() == Forecast.Limit.METASPACE
            ? "At this pace metaspace reaches its limit of "
            : "At this pace the process reaches its container's limit of ")
        + Units.bytes((double) forecast.limitBytes())
        + " in about "
        + Units.roughly(forecast.seconds())
        + ".";
  }

  private void forecast() {
    Finding first = judgement.leading();
    Forecast forecast = openForecast();
    if (forecast != null && forecast.limit() != Forecast.Limit.HEAP) {
      say(true, describe(forecast));
    } else if (forecast != null && first != null) {
      text.append(
              first.hasHolders()
                  ? " At this pace the heap will"
                  : " Unless that is softly held, the heap may")
          .append(" be full in about " + Units.roughly(forecast.seconds()) + ".");
    }
  }

  private String describe(OutOfMemory error) {
    Frame frame = judgement.own.namingFrame(error.stack());
    namesCode |= frame != null;
    return "An OutOfMemoryError ("
        + error.message()
        + ") was thrown at "
        + time(error.timeNanos())
        + (frame == null ? "" : " in " + frame)
        + (error.sizeBytes() == 0 ? "." : ", for " + Units.bytes((double) error.sizeBytes()) + ".");
  }

  /** Returns a sentence on each thing that the verdict leaves aside. */
  public List<String> asides() {
    List<String> all = new ArrayList<>();
    if (judgement.growth() != null && judgement.growth().grows() && judgement.obstacle != null) {
      all.add("The heap itself has no verdict.");
    }
    double softBytes = judgement.softBytes();
    if (10 * softBytes > Usage.sum(profile.sitesOf(null)).live().bytes()) {
      all.add(Units.bytes(softBytes) + " are softly held, which is no leak.");
    }
    ForgottenBuffers forgotten = profile.health().forgottenBuffers();
    if (forgotten != null) {
      all.add(forgotten.describe());
    }
    if (rise != null && judgement.growth() != null) {
      all.add("The process's resident size grows by about " + unexplained(rise) + ".");
    }
    List<Point> points = profile.history().points();
    Resident last = points.isEmpty() ? Resident.NONE : points.get(points.size() - 1).resident();
    if (last.wasRead() && last.totalBytes() == 0) {
      all.add("Whether the process's resident size grows is not known on this system.");
    }
    return all;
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
