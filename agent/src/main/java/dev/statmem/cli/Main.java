package dev.statmem.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.export.spi.Reports;
import dev.statmem.internal.spi.Release;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code java -jar statmem.jar}. */
@Command(
    name = "statmem",
    version = "Statmem " + Release.VERSION,
    description =
        "Reads the profiles (.json) and event logs (.smlog) that Statmem writes, and profiles running JVMs.",
    subcommands = {
      Report.class,
      Convert.class,
      Diff.class,
      Tail.class,
      Attach.class,
      CommandLine.HelpCommand.class
    },
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    sortSynopsis = false,
    footerHeading = "%nExamples, where statmem is java -jar statmem.jar:%n",
    footer = {
      "  java -javaagent:statmem.jar=out=app.json,log=app.smlog -jar app.jar",
      "  statmem report app.json",
      "  statmem convert app.json app.html",
      "  statmem diff before.json after.json",
      "  statmem tail app.smlog",
      "  statmem attach 4711 --duration 30s --out app.html",
      "",
      "Exit codes: 0 done, 1 bad input or too little evidence for the gate, 2 bad usage,",
      "3 an increase or growth failed the gate."
    })
public final class Main {
  static final int BAD_INPUT = 1;
  static final int BAD_USAGE = 2;
  static final int INCREASED = 3;

  private Main() {}

  /** Runs one command and exits. Output is UTF-8, whatever the locale. */
  public static void main(String[] args) {
    int exitCode = BAD_INPUT;
    try {
      exitCode = run(writer(FileDescriptor.out), writer(FileDescriptor.err), args);
    } finally {
      Interruption.finish(exitCode);
    }
    System.exit(exitCode);
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), /* autoFlush= */ false, UTF_8);
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine command =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((problem, words) -> badUsage(problem))
            .setExecutionExceptionHandler(
                (problem, line, parsed) -> {
                  if (!(problem instanceof IOException)) {
                    throw problem;
                  }
                  tell(err, String.valueOf(problem.getMessage()));
                  return BAD_INPUT;
                });
    int exitCode = BAD_INPUT;
    try {
      exitCode = command.execute(args);
    } catch (OutOfMemoryError e) {
      tell(err, "The profiles don't fit in memory; give java more, as in -Xmx4g.");
    }
    if (out.checkError() && exitCode == 0) {
      tell(err, "The output could not be written in full.");
      exitCode = BAD_INPUT;
    }
    err.flush();
    return exitCode;
  }

  private static int badUsage(ParameterException problem) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    tell(err, String.valueOf(problem.getMessage()));
    if (!UnmatchedArgumentException.printSuggestions(problem, err)) {
      command.usage(err);
    }
    return BAD_USAGE;
  }

  /** Prints one line for the user, apart from the result. */
  static void tell(PrintWriter err, String message) {
    err.println("statmem: " + Reports.printable(message));
    err.flush();
  }
}
