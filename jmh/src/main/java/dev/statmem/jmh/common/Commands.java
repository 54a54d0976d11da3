package dev.statmem.jmh.common;

import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Conventions of the command lines. */
public final class Commands {
  private Commands() {}

  /** Runs a picocli command, and exits the JVM with its status unless that is 0. */
  public static void execute(Object command, String[] args) {
    int status = commandLine(command).execute(args);
    if (status != 0) {
      System.exit(status);
    }
  }

  /** Returns how a constant is written on the command line: lower case, with hyphens. */
  public static String nameOf(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Throws a usage error unless the condition holds. */
  public static void require(boolean condition, Object command, String message) {
    if (!condition) {
      throw new CommandLine.ParameterException(new CommandLine(command), message);
    }
  }

  private static CommandLine commandLine(Object command) {
    CommandLine line = new CommandLine(command).setCaseInsensitiveEnumValuesAllowed(true);
    line.getCommandSpec()
        .addOption(
            OptionSpec.builder("-h", "--help").usageHelp(true).description("Shows this.").build());
    return line;
  }
}
