package dev.statmem.export.report;

import dev.statmem.Profile;
import dev.statmem.Timeline;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.export.common.Names;
import dev.statmem.export.text.Figures;
import dev.statmem.export.text.SiteGroup;
import dev.statmem.export.text.SiteNames;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.Units;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints what is new in each of a series of profiles. One thread uses it. */
public final class TailText {
  private static final String ROW = "%9s  %-21s  %11s  %-21s  %s\n";

  private final @Nullable String kind;
  private final SiteNames names;
  private final PrintWriter out;
  private @Nullable Profile previous;
  private Verdict.Kind verdict = Verdict.Kind.INCONCLUSIVE;

  public TailText(TextOptions options, PrintWriter out) {
    kind = options.kind();
    names = new SiteNames(options.ownPackages());
    this.out = out;
  }

  public void write(Profile profile) {
    Profile earlier = previous;
    previous = profile;
    if (earlier == null || !earlier.runId().equals(profile.runId())) {
      if (earlier != null) {
        out.print("\nThe program has started again.\n");
      }
      out.printf(ROW, "time", "allocated", "rate", "not yet collected", "busiest site");
      earlier = null;
      verdict = Verdict.Kind.INCONCLUSIVE;
    }
    writeMarks(profile, earlier == null ? Duration.ZERO : earlier.duration());
    if (!profile.duration().isZero()) {
      writeTotals(profile, earlier == null ? profile : profile.since(earlier));
    }
    Verdict now = profile.verdict();
    if (now.kind() != verdict) {
      verdict = now.kind();
      event(profile.duration(), now.toString());
    }
  }

  private void writeMarks(Profile profile, Duration after) {
    for (Timeline.Point point : profile.timeline().points()) {
      if (point.label() != null && point.elapsed().compareTo(after) > 0) {
        String live = Figures.bytes(point.liveBytes());
        event(point.elapsed(), "mark " + point.label() + ": " + live + " live on the heap");
      }
    }
  }

  private void writeTotals(Profile profile, Profile recent) {
    double seconds = Math.max(1, recent.duration().toMillis()) / 1000.0;
    String busiest =
        SiteGroup.of(recent, kind, names::name).stream()
            .filter(group -> group.usage().allocatedBytes().value() > 0)
            .max(Comparator.comparingDouble(group -> group.usage().allocatedBytes().value()))
            .map(SiteGroup::name)
            .orElse("-");
    out.printf(
        ROW,
        clock(profile.duration()),
        Figures.bytes(usage(profile).allocatedBytes()),
        Units.bytes(usage(recent).allocatedBytes().value() / seconds) + "/s",
        profile.health().liveTracking() ? Figures.bytes(usage(profile).liveBytes()) : "-",
        busiest);
  }

  private Usage usage(Profile profile) {
    return kind == null ? profile.heap() : profile.resource(kind);
  }

  private void event(Duration time, String text) {
    out.printf("%9s  %s\n", clock(time), Names.printable(text));
  }

  private static String clock(Duration time) {
    return String.format(
        Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
  }
}
