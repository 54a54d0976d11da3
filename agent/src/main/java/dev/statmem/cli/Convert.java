package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.export.spi.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "convert",
    description = "Writes a profile or an event log in another format.",
    footer = {"  statmem convert app.json app.html", "  statmem convert crashed.smlog heap.pb.gz"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Convert implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "IN",
      description = "A JSON profile, a report page or an event log.")
  private Path in;

  @Parameters(
      index = "1",
      paramLabel = "OUT",
      description = "Its ending names the format: " + Reports.ENDINGS)
  private Path out;

  @Option(names = "--peak", description = "Write what was live at the heap's highest point.")
  private boolean peak;

  @Override
  public Integer call() throws IOException {
    try {
      Format.of(out);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
    Profile profile = Profiles.read(in);
    if (Files.exists(out) && Files.isSameFile(in, out)) {
      throw new ParameterException(spec.commandLine(), "IN and OUT are the same file: " + out);
    }
    Profiles.write(peak ? Reports.atPeak(profile, in.toString()) : profile, out);
    return 0;
  }
}
