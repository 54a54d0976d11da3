package dev.statmem.export.spi;

import dev.statmem.Profile;
import dev.statmem.export.common.AtomicFile;
import dev.statmem.export.common.Names;
import dev.statmem.export.common.PeakSight;
import dev.statmem.export.html.DiffPage;
import dev.statmem.export.report.Change;
import dev.statmem.export.report.Comparison;
import dev.statmem.export.report.DiffText;
import dev.statmem.export.report.TailText;
import dev.statmem.export.text.LifetimeReport;
import dev.statmem.export.text.TextOptions;
import dev.statmem.export.text.TextReport;
import dev.statmem.internal.model.Run;
import dev.statmem.ledger.compare.Sums;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints reports for a terminal, all with the same options. */
public final class Reports {
  public static final int DEFAULT_TOP = TextOptions.DEFAULTS.top();

  /** The formats' endings, as a constant for the annotations that make the help text. */
  public static final String ENDINGS = ".pb.gz .pprof .json .collapsed .txt .html .jfr .md";

  /**
   * What fails a comparison: growth by more than a share, and beyond the noise.
   *
   * @param totalOnly whether functions and sites are left out of it
   */
  public record Gate(double limitShare, boolean totalOnly) {}

  private final TextOptions options;
  private final PrintWriter out;
  private final boolean markdown;

  /** See {@link TextOptions} for the first three. */
  public Reports(
      int top, List<String> ownPackages, @Nullable String kind, boolean markdown, PrintWriter out) {
    this.options = new TextOptions(top, ownPackages, kind);
    this.out = out;
    this.markdown = markdown;
  }

  /** Returns users' text without the characters that a terminal would act on. */
  public static String printable(String text) {
    return Names.printable(text);
  }

  /** Returns the profiles without those that a merge leaves out, because another includes them. */
  public static List<Profile> latestOfEachRun(List<Profile> profiles) {
    return Sums.latestOfEachRun(profiles);
  }

  /** Returns whether the two are snapshots of one run, of which the first is the later. */
  public static boolean areReversed(Profile before, Profile after) {
    Run from = before.run();
    Run to = after.run();
    return Comparison.shareSamples(from, to) && from.timeNanos() > to.timeNanos();
  }

  /** Prints the text report. */
  public void report(Profile profile) throws IOException {
    TextReport.of(profile, options).print(out, markdown);
  }

  /**
   * Prints how long each line's objects live.
   *
   * @throws IOException if the profile has no lifetimes
   */
  public void lifetimes(Profile profile) throws IOException {
    LifetimeReport.of(profile, options).print(out, markdown);
  }

  /**
   * Returns a profile at its peak.
   *
   * @throws IOException if it has none
   */
  public static Profile atPeak(Profile profile, String name) throws IOException {
    if (!profile.peak().isKnown()) {
      throw new IOException(name + " has no peak. " + PeakSight.describe(profile));
    }
    return profile.atPeak();
  }

  /**
   * Prints what changed, and returns false if that fails the gate.
   *
   * @throws IOException if nothing fails the gate, but a profile lacks a part that might have
   */
  public boolean diff(Profile before, Profile after, boolean live, @Nullable Gate gate)
      throws IOException {
    Comparison comparison = new Comparison(before, after, options, live);
    DiffText text = new DiffText(options);
    text.of(comparison).print(out, markdown);
    if (gate == null) {
      return true;
    }
    List<Change> increases = comparison.increasesOver(gate.limitShare, gate.totalOnly);
    for (Profile profile : List.of(before, after)) {
      String gap = Comparison.gapIn(profile);
      if (gap != null && increases.isEmpty()) {
        throw new IOException("The gate can't pass: a file " + gap + ".");
      }
    }
    out.print(markdown ? "" : "\n");
    text.gate(gate.limitShare, increases).print(out, markdown);
    return increases.isEmpty();
  }

  /** Writes what changed as the report page, which calls the two profiles by these names. */
  public void diffPage(
      Profile before, String beforeName, Profile after, String afterName, boolean live, Path file)
      throws IOException {
    DiffPage page = new DiffPage(before, beforeName, after, afterName);
    AtomicFile.write(file, stream -> page.write(options, live, stream));
  }

  /** Returns what prints the news in each of a run's successive profiles. */
  public Consumer<Profile> tail() {
    return new TailText(options, out)::write;
  }

  /** Returns a clause on why a profile lacks a part of its run, or null if it lacks none. */
  public static @Nullable String gapIn(Profile profile) {
    return Comparison.gapIn(profile);
  }
}
