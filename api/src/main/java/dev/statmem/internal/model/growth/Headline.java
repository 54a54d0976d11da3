package dev.statmem.internal.model.growth;

import dev.statmem.Frame;
import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.OffHeap;
import dev.statmem.internal.model.OwnCode;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.Units;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Words one verdict: what follows the name of its kind, on one line. */
final class Headline {
  private static final int MAX_KINDS = 3;
  private static final int MAX_SUSPECTS = 3;

  /** A line is named in place of a site if it grows this many times as fast. */
  private static final double SPREAD_RATIO = 1.2;

  private final ProfileData profile;
  private final OwnCode own;
  private final StringBuilder text = new StringBuilder();
  private boolean namesCode;

  Headline(ProfileData profile, OwnCode own) {
    this.profile = profile;
    this.own = own;
  }

  /** Returns a moment of the run in UTC. Unlike an age, it reads the same in a later replay. */
  static String time(ProfileData profile, long timeNanos) {
    return Instant.ofEpochMilli(profile.run().startEpochMillis())
        .plusNanos(timeNanos)
        .truncatedTo(ChronoUnit.SECONDS)
        .toString();
  }

  void inconclusive(String reason, List<Suspect> suspects) {
    text.append(reason);
    for (int i = 0; i < Math.min(MAX_SUSPECTS, suspects.size()); i++) {
      text.append(i == 0 ? " Promoted bytes rose by " : " and by ")
          .append(Units.bytes(suspects.get(i).bytes()))
          .append(" in ")
          .append(name(suspects.get(i).sites().get(0).key()));
    }
    text.append(suspects.isEmpty() ? "" : ".");
  }

  void concluded(Growth growth) {
    if (growth.grows()) {
      text.append(growing(growth));
      growth.growingLines().stream()
          .filter(line -> !text.toString().contains(line.frame().toString()))
          .findFirst()
          .ifPresent(line -> text.append(" Also ").append(describe(growth, line)));
    } else if (growth.shrinkingTotals().isEmpty()) {
      steady(growth);
    } else {
      String total = growth.shrinkingTotals().get(0);
      text.append(pace(growth, growth.ofTotal(total)))
          .append(" in ")
          .append(name(total))
          .append(", and no site grows.");
    }
  }

  void outsideTheHeap(Growth growth) {
    concluded(growth);
    text.append(" The heap itself has had too few collections for a verdict.");
  }

  /** Adds what is known of the resources to a verdict that the heap leaves open. */
  void resources(Growth growth) {
    if (growth.grows()) {
      text.append(" Memory that waits for a collection piles up at ").append(growing(growth));
    } else {
      text.append(" No resource was found to grow; ");
      bounds(growth, growth.totals().subList(1, growth.totals().size()));
    }
  }

  /** They are not live, but a pool that relies on collections can fill a container between two. */
  void forgottenBuffers() {
    profile.health().notes().stream()
        .filter(note -> note.startsWith(OffHeap.FORGOTTEN))
        .findFirst()
        .ifPresent(note -> text.append(' ').append(note));
  }

  void resident(@Nullable Unexplained rise) {
    List<Point> points = profile.timeline().points();
    Resident last = points.isEmpty() ? Resident.NONE : points.get(points.size() - 1).resident();
    if (rise != null) {
      text.append(" The process's resident size grows by about ")
          .append(Units.bytes(rise.bytesPerMinute()))
          .append(" per minute that neither the heap nor a tracked kind explains")
          .append(
              2 * rise.codeBytesPerMinute() > rise.bytesPerMinute()
                  ? ", mostly in metaspace and the code cache."
                  : ".");
    } else if (last.wasRead() && last.totalBytes() == 0) {
      text.append(" Whether the process's resident size grows is not known on this system.");
    }
  }

  void room(@Nullable FullHeap full, OptionalDouble secondsUntilFull) {
    if (full != null && (full.ranOut() || full.emptied())) {
      text.append(full.ranOut() ? " The heap ran out at " : " The heap nearly ran out at ")
          .append(time(profile, profile.timeline().points().get(full.point()).timeNanos()))
          .append(" with ")
          .append(full.use().describe())
          .append(" in use.");
      return;
    }
    if (full != null) {
      text.append(" The heap is nearly full with ")
          .append(full.use().describe())
          .append(" in use.");
    }
    if (secondsUntilFull.isPresent()) {
      text.append(" At this pace the heap will be full in about ")
          .append(Units.roughly(secondsUntilFull.getAsDouble()))
          .append('.');
    }
  }

  String finish() {
    String guess = namesCode ? own.describeGuess() : null;
    return printable(guess == null ? text.toString() : text + " " + guess);
  }

  private String growing(Growth growth) {
    List<SiteData> sites = growth.growingSites();
    if (!growth.growingLines().isEmpty()) {
      Line line = growth.growingLines().get(0);
      if (sites.isEmpty()
          || Growth.isNettys(sites.get(0))
          || growth.ofLine(line).value() > SPREAD_RATIO * growth.ofSite(sites.get(0)).value()) {
        return describe(growth, line);
      }
    }
    if (!sites.isEmpty()) {
      int others = sites.size() - 1;
      return pace(growth, growth.ofSite(sites.get(0)))
          + " in "
          + name(sites.get(0).key())
          + (others == 0 ? "" : ", and " + others + (others == 1 ? " more site" : " more sites"))
          + ".";
    }
    if (!growth.growingRegions().isEmpty()) {
      String region = growth.growingRegions().get(0);
      return pace(growth, growth.ofRegion(region))
          + " in region "
          + region
          + spread(growth, growth.sitesOfRegion(region));
    }
    String total = growth.growingTotals().get(0);
    return pace(growth, growth.ofTotal(total))
        + " in "
        + name(total)
        + spread(growth, growth.sitesOfTotal(total));
  }

  private String describe(Growth growth, Line line) {
    namesCode = true;
    String kind = line.kind();
    return pace(growth, growth.ofLine(line))
        + " in "
        + line.sites().size()
        + (kind == null ? " sites" : " sites of " + name(kind))
        + " from "
        + line.frame()
        + ".";
  }

  private void bounds(Growth growth, List<String> totals) {
    text.append("can't rule out ");
    for (int i = 0; i < Math.min(totals.size(), 1 + MAX_KINDS); i++) {
      double mostBytes = Math.max(0, growth.ofTotal(totals.get(i)).high());
      text.append(i == 0 ? "" : ", ").append(Units.bytes(mostBytes)).append(unit(growth));
      text.append(" in ").append(name(totals.get(i)));
    }
    text.append('.');
  }

  private void steady(Growth growth) {
    text.append("no growth found; ");
    bounds(growth, growth.totals());
    Axis axis = growth.axis();
    if (!axis.perMark()) {
      text.append(" That covers ")
          .append(Units.roughly(axis.judgedSeconds()))
          .append(" up to ")
          .append(time(profile, axis.point(axis.lastStop()).timeNanos()))
          .append('.');
    }
  }

  private String spread(Growth growth, List<SiteData> sites) {
    return "; no site stands out, but the fastest is " + name(growth.fastest(sites).key()) + ".";
  }

  private static String pace(Growth growth, Bounds pace) {
    String range = " (" + Units.bytes(pace.low()) + " to " + Units.bytes(pace.high()) + ")";
    return Units.bytes(pace.value()) + unit(growth) + (pace.low() < pace.high() ? range : "");
  }

  private static String unit(Growth growth) {
    return growth.perMark() ? " per mark" : " per minute";
  }

  private static String name(String total) {
    return total.equals(ProfileData.HEAP) ? "the heap" : "resource " + total;
  }

  private String name(SiteKey key) {
    String what = key.resourceKind() == null ? key.type() : name(key.resourceKind());
    Frame frame = own.namingFrame(key.stack());
    namesCode |= frame != null;
    return (frame == null ? what : what + " from " + frame) + OffHeap.aside(key);
  }

  /** Escapes what would break the line or drive a terminal. */
  private static String printable(String text) {
    StringBuilder safe = new StringBuilder();
    text.codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR ->
                    safe.append(String.format(Locale.ROOT, "\\u%04x", c));
                default -> safe.appendCodePoint(c);
              }
            });
    return safe.toString();
  }
}
