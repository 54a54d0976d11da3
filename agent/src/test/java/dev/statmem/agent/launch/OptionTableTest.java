package dev.statmem.agent.launch;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.SamplerOptions;
import dev.statmem.agent.launch.AgentOptions.Form;
import dev.statmem.agent.launch.AgentOptions.Option;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the table of options to the real defaults, and the manual to the table. */
class OptionTableTest {
  private static boolean hasDefault(Option option) {
    return option.example.matches("[0-9a-z]+");
  }

  /** Returns the tables' rows under a page's heading "Options". */
  private static String rows(String page) throws IOException {
    String section = Files.readString(Path.of("../docs", page)).split("\n## Options\n", -1)[1];
    return section
        .split("\n## ", -1)[0]
        .lines()
        .filter(line -> line.startsWith("| `"))
        .collect(joining("\n"));
  }

  private static Set<String> found(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(toSet());
  }

  private static Map<String, Object> settings(String text) throws ReflectiveOperationException {
    AgentOptions options = AgentOptions.parse(text);
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "keep", options.filesKept, "direct", options.direct, "off-heap", options.offHeap));
    for (Method getter : SamplerOptions.class.getDeclaredMethods()) {
      if (getter.getModifiers() == Modifier.PUBLIC && getter.getParameterCount() == 0) {
        settings.put(getter.getName(), getter.invoke(options.sampler));
      }
    }
    return settings;
  }

  @Test
  void givingEveryDefaultChangesNothing(@TempDir Path folder) throws ReflectiveOperationException {
    String needed = "every=1s,holders,http=0,out=%1$s/a.json,log=%1$s/a.smlog,".formatted(folder);
    String defaults =
        Stream.of(Option.values())
            .filter(OptionTableTest::hasDefault)
            .map(option -> option.key() + "=" + option.example)
            .collect(joining(","));
    assertTrue(defaults.contains("interval=") && settings(needed).containsKey("intervalBytes"));
    assertEquals(settings(needed), settings(needed + defaults));
  }

  @Test
  void theManualListsEveryOptionWithItsDefault() throws IOException {
    String rows = rows("agent.md");
    assertEquals(
        Stream.of(Option.values()).map(Option::key).collect(toSet()),
        found("(?m)^\\| `([a-z-]+)=", rows));
    for (Option option : Option.values()) {
      String row = found("(?m)^(\\| `" + option.key() + "=.*)", rows).iterator().next();
      String shown = row.split("\\|", -1)[2].replace("`", "").strip();
      assertEquals(hasDefault(option) ? option.example : "", shown, row);
      assertEquals(option.form == Form.REPEATED, row.contains("Repeatable."), row);
      assertEquals(option.form == Form.FLAG, row.contains("=BOOLEAN`"), row);
    }
  }

  @Test
  void theManualOfAttachListsThoseThatItTakes() throws IOException {
    Set<String> listed = found("`--([a-z-]+)", rows("attach.md"));
    // The command has options of its own by these two names.
    Set<Option> namesakes = Set.of(Option.OUT, Option.OWN);
    for (Option option : Option.values()) {
      assertEquals(
          option.inAttach != null || namesakes.contains(option),
          listed.contains(option.key()),
          option.key());
    }
  }

  @Test
  void theManualOfTheApiListsEverySetting() throws IOException {
    String rows = rows("api.md");
    assertEquals(
        Set.of(),
        Stream.of(SamplerOptions.class.getMethods())
            .map(Method::getName)
            .filter(
                name -> name.startsWith("with") && !rows.contains("`" + name.substring(4) + "`"))
            .collect(toSet()));
  }
}
