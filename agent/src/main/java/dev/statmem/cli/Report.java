package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.export.spi.Reports;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "report",
    description = {
      "Prints the text report: the verdict, totals and top sites.",
      "Files from several JVMs are summed, with their variances. Of several files from one run"
          + " the latest counts, since it includes the others."
    },
    footer = {
      "  statmem report app.json",
      "  statmem report --own com.shop --region checkout --top 20 fleet/*.json",
      "  statmem report --kind direct crashed.smlog",
      "  statmem report --fail-on-growth soak.json"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Report implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private View view;

  @Option(
      names = "--fail-on-growth",
      description =
          "Exit with 3 if the verdict is GROWING, and otherwise with 1 if it is INCONCLUSIVE or a log is truncated.")
  private boolean failOnGrowth;

  @Option(names = "--peak", description = "Show what was live at the heap's highest point.")
  private boolean peak;

  @Option(
      names = "--lifetimes",
      description = "Show how long objects live, first those that are promoted and then die.")
  private boolean lifetimes;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "A JSON profile, a report page or an event log.")
  private List<Path> files;

  @Override
  public Integer call() throws IOException {
    if (lifetimes && (peak || view.hasKind())) {
      throw new ParameterException(
          spec.commandLine(),
          "--lifetimes is about the heap's whole run, so it takes no --peak or --kind.");
    }
    List<Profile> profiles = new ArrayList<>();
    for (Path file : files) {
      profiles.add(Profiles.read(file));
    }
    List<Profile> runs = Reports.latestOfEachRun(profiles);
    int included = profiles.size() - runs.size();
    if (included > 0) {
      Main.tell(
          spec.commandLine().getErr(),
          "Left out "
              + included
              + " of "
              + files.size()
              + " files: each is included in another from the same run.");
    }
    Profile sum = Profile.merge(profiles);
    view.checkNames(List.of(sum));
    Reports reports = view.reports(spec.commandLine().getOut());
    if (lifetimes) {
      reports.lifetimes(view.of(sum));
    } else {
      reports.report(
          view.of(
              peak
                  ? Reports.atPeak(sum, files.size() == 1 ? files.get(0).toString() : "A file")
                  : sum));
    }
    // A sum of several runs has no timeline, so each run is judged by itself.
    return failOnGrowth ? gate(runs, runs.stream().map(view::verdictOf).toList()) : 0;
  }

  /** Growth that a part of a run shows is growth all the same, so it comes before any gap. */
  private int gate(List<Profile> runs, List<Verdict> verdicts) {
    PrintWriter err = spec.commandLine().getErr();
    int exitCode = 0;
    for (int i = 0; i < runs.size(); i++) {
      String run = runs.size() == 1 ? "" : " for run " + runs.get(i).runId();
      Verdict verdict = verdicts.get(i);
      String gap = Reports.gapIn(runs.get(i));
      if (view.grows(verdict)) {
        Main.tell(err, "The gate fails" + run + ". " + verdict);
        exitCode = Main.INCREASED;
      } else if (gap != null || verdict.kind() == Verdict.Kind.INCONCLUSIVE) {
        String cause = gap != null ? "Its profile " + gap + "." : verdict.toString();
        Main.tell(err, "The gate can't pass" + run + ". " + cause);
        exitCode = Math.max(exitCode, Main.BAD_INPUT);
      }
    }
    return exitCode;
  }
}
