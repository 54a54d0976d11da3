package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.export.spi.Reports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
    List<Profile> profiles = new ArrayList<>();
    for (Path file : files) {
      profiles.add(Profiles.read(file));
    }
    int included = Reports.countIncluded(profiles);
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
    view.reports(spec.commandLine().getOut()).report(view.of(sum));
    return 0;
  }
}
