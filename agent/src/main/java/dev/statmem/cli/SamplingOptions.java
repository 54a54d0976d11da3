package dev.statmem.cli;

import dev.statmem.agent.launch.AgentOptions.InAttach;
import dev.statmem.agent.launch.AgentOptions.Option;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The agent's options that an attach takes, built from its table. The agent checks their values.
 */
final class SamplingOptions {
  private final List<OptionSpec> options =
      Stream.of(Option.values())
          .filter(option -> option.inAttach != null)
          .sorted(Comparator.comparingInt(option -> shown(option).place()))
          .map(SamplingOptions::specOf)
          .toList();

  private static InAttach shown(Option option) {
    return Objects.requireNonNull(option.inAttach);
  }

  private static OptionSpec specOf(Option option) {
    OptionSpec.Builder spec =
        OptionSpec.builder("--" + option.key())
            .paramLabel(shown(option).label())
            .description(shown(option).help().formatted(option.example));
    return switch (option.form) {
      case SINGLE -> spec.type(String.class).build();
      case REPEATED -> spec.type(List.class).auxiliaryTypes(String.class).build();
      case FLAG -> spec.type(Boolean.class).arity("0..1").fallbackValue("true").build();
    };
  }

  /** Returns them for a command to mix in. */
  CommandSpec mixin() {
    CommandSpec mixin = CommandSpec.create();
    options.forEach(mixin::addOption);
    return mixin;
  }

  /** Returns those that were given, as the agent takes them. */
  String forAgent() {
    StringJoiner text = new StringJoiner(",");
    for (OptionSpec option : options) {
      Object value = option.getValue();
      if (value != null) {
        for (Object one : value instanceof List<?> list ? list : List.of(value)) {
          if (one.toString().contains(",")) {
            throw new IllegalArgumentException(
                option.longestName() + " can't hold a comma; repeat the option.");
          }
          text.add(option.longestName().substring(2) + "=" + one);
        }
      }
    }
    return text.toString();
  }
}
