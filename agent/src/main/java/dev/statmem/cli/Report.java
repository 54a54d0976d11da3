package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.export.text.TextReport;
import dev.statmem.internal.Model;
import dev.statmem.internal.ProfileData;
import dev.statmem.internal.Run;
import dev.statmem.internal.Sums;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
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
      "  statmem report --kind direct crashed.smlog"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Report implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private View view;

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "A JSON profile or an event log.")
  private List<Path> files;

  @Override
  public Integer call() throws IOException {
    Profile sum = Model.get().profile(Sums.of(latestOfEachRun()));
    view.checkNames(List.of(sum));
    TextReport.write(view.of(sum), view.textOptions(), spec.commandLine().getOut());
    return 0;
  }

  private List<ProfileData> latestOfEachRun() throws IOException {
    Map<String, ProfileData> latest = new LinkedHashMap<>();
    for (Path file : files) {
      ProfileData data = Model.get().data(Profiles.read(file));
      Run run = data.run();
      // Differences that start at other times cover other parts of their run, and do add up.
      latest.merge(
          run.id() + " from " + run.fromNanos(),
          data,
          (known, next) -> next.run().timeNanos() > known.run().timeNanos() ? next : known);
    }
    if (latest.size() < files.size()) {
      Main.tell(
          spec.commandLine().getErr(),
          "Left out "
              + (files.size() - latest.size())
              + " of "
              + files.size()
              + " files: each is included in another from the same run.");
    }
    return List.copyOf(latest.values());
  }
}
