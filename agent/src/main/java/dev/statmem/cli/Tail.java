package dev.statmem.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.statmem.Profile;
import dev.statmem.export.spi.FollowedLog;
import dev.statmem.export.spi.Reports;
import dev.statmem.internal.spi.Quantities;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "tail",
    description = {
      "Follows a running program's event log: totals, marks and the verdict.",
      "It goes on through a crash and a restart, and prints the report when the log is closed."
    },
    footer = {"  statmem tail app.smlog", "  statmem tail --every 10s --own com.shop app.smlog"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Tail implements Callable<Integer> {
  private static final long POLL_MILLIS = 100;

  /** A program writes several records a second, so this long a silence is worth telling. */
  private static final long SILENT_SECONDS = 5;

  @Spec private CommandSpec spec;
  @Mixin private View view;

  @Parameters(paramLabel = "LOG", description = "An event log, from the agent's log= or withLog.")
  private Path file;

  @Option(
      names = "--every",
      paramLabel = "TIME",
      defaultValue = "1s",
      converter = Period.class,
      description = "The time between lines (default: ${DEFAULT-VALUE}).")
  private Duration period;

  @Override
  public Integer call() throws IOException, InterruptedException {
    PrintWriter out = spec.commandLine().getOut();
    FollowedLog log = new FollowedLog(file);
    Reports reports = view.reports(out);
    Consumer<Profile> text = reports.tail();
    awaitFirstRecord(log);
    Profile last = view.of(log.profile());
    text.accept(last);
    // checkError flushes, and ends the loop once whoever reads the output has gone.
    while (!out.checkError() && !log.isOver()) {
      awaitNextLine(log);
      last = view.of(log.profile());
      text.accept(last);
    }
    out.print('\n');
    reports.report(last);
    return 0;
  }

  /** The program may have been started a moment ago. */
  private void awaitFirstRecord(FollowedLog log) throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    while (!log.poll()) {
      if (System.nanoTime() - startNanos > SECONDS.toNanos(SILENT_SECONDS)) {
        throw new IOException(
            file + (Files.exists(file) ? " holds no whole record." : ": there is no such file"));
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private void awaitNextLine(FollowedLog log) throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    long heardNanos = startNanos;
    boolean news = false;
    boolean told = false;
    while (!log.isOver() && !(news && System.nanoTime() - startNanos >= period.toNanos())) {
      Thread.sleep(POLL_MILLIS);
      if (log.poll()) {
        news = true;
        heardNanos = System.nanoTime();
      } else if (!told && System.nanoTime() - heardNanos > SECONDS.toNanos(SILENT_SECONDS)) {
        told = true;
        Main.tell(
            spec.commandLine().getErr(),
            "The log has gone silent: its program has crashed or is paused. Waiting for it; stop"
                + " with Ctrl-C, and use report to read what is there.");
      }
    }
  }

  static final class Period implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        return Quantities.duration(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }
}
