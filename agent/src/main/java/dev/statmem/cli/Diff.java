package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.export.spi.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "diff",
    description = {
      "Shows what changed, and which changes exceed the sampling noise.",
      "However many sites there are, noise alone marks one in under 5%% of comparisons."
    },
    footer = {
      "  statmem diff before.json after.json",
      "  statmem diff --fail-on-increase 10%% --region checkout main.json branch.json",
      "  statmem diff --html changes.html before.json after.json",
      "  statmem diff --peak --fail-on-increase 10%% main.json branch.json",
      "  statmem diff --live monday.json tuesday.json"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Diff implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private View view;

  @Parameters(
      index = "0",
      paramLabel = "BEFORE",
      description = "A JSON profile, a report page or an event log.")
  private Path beforeFile;

  @Parameters(index = "1", paramLabel = "AFTER", description = "The one to compare with it.")
  private Path afterFile;

  @Option(names = "--live", description = "Compare live bytes in place of allocated bytes.")
  private boolean live;

  @Option(names = "--peak", description = "Compare what was live at each heap's highest point.")
  private boolean peak;

  @Option(
      names = "--fail-on-increase",
      paramLabel = "PERCENT",
      converter = Percent.class,
      description =
          "Exit with 3 if the total, or a function or site that both profiles have, grew by more"
              + " than this and beyond the noise.")
  private @Nullable Double limitShare;

  @Option(names = "--total-only", description = "Let only the total fail that gate.")
  private boolean totalOnly;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write the changes as a report page.")
  private @Nullable Path pageFile;

  @Override
  public Integer call() throws IOException {
    if (totalOnly && limitShare == null) {
      throw new ParameterException(
          spec.commandLine(), "--total-only does nothing without --fail-on-increase.");
    }
    live |= peak;
    Profile before = read(beforeFile);
    Profile after = read(afterFile);
    if (Reports.areReversed(before, after)) {
      String gap = Reports.gapIn(after);
      throw new IOException(
          gap != null
              ? afterFile + " " + gap + "."
              : afterFile + " was taken before " + beforeFile + ", in the same run; swap the two.");
    }
    view.checkNames(List.of(before, after));
    Reports.Gate gate = limitShare == null ? null : new Reports.Gate(limitShare, totalOnly);
    Reports reports = view.reports(spec.commandLine().getOut());
    if (pageFile != null) {
      requireNoInput(pageFile);
      reports.diffPage(
          view.of(before),
          beforeFile.toString(),
          view.of(after),
          afterFile.toString(),
          live,
          pageFile);
    }
    return reports.diff(view.of(before), view.of(after), live, gate) ? 0 : Main.INCREASED;
  }

  private void requireNoInput(Path file) throws IOException {
    if (Files.exists(file)
        && (Files.isSameFile(file, beforeFile) || Files.isSameFile(file, afterFile))) {
      throw new ParameterException(
          spec.commandLine(), "--html would overwrite a profile that is compared: " + file);
    }
  }

  private Profile read(Path file) throws IOException {
    Profile profile = Profiles.read(file);
    if (live && !profile.health().liveTracking()) {
      throw new IOException(file + " has no live figures: it was taken with live tracking off.");
    }
    return peak ? Reports.atPeak(profile, file.toString()) : profile;
  }

  /** Reads {@code 10%} as 0.1. A bare number could mean either. */
  static final class Percent implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("\\+?\\d{1,9}(\\.\\d+)? ?%|0")) {
        throw new TypeConversionException("'" + text + "' is not a percentage such as 10%");
      }
      return Double.parseDouble(text.replace("%", "")) / 100;
    }
  }
}
