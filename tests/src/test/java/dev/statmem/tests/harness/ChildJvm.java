package dev.statmem.tests.harness;

import dev.statmem.Engine;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Builds the command line of a child JVM, which has the tests' class path unless told otherwise.
 */
public final class ChildJvm {
  private final Jdk jdk;
  private final List<String> flags = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private String classPath = System.getProperty("java.class.path");
  private Path folder = Tools.root().resolve("tests/target");

  private ChildJvm(Jdk jdk) {
    this.jdk = jdk;
  }

  public static ChildJvm on(Jdk jdk) {
    return new ChildJvm(jdk).flags("-ea", "-XX:-UsePerfData");
  }

  /** Returns a JVM for each row, which is a JDK's name and then flags, parted by spaces. */
  public static Stream<ChildJvm> each(String... rows) {
    return Arrays.stream(rows)
        .map(row -> row.split(" ", -1))
        .map(words -> on(Jdk.valueOf(words[0])).flags(Arrays.copyOfRange(words, 1, words.length)));
  }

  /** Returns the entry of the tests' class path whose path holds the text. */
  public static Path classPathEntry(String text) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> entry.contains(text))
        .map(Path::of)
        .findFirst()
        .orElseThrow();
  }

  public ChildJvm flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Chooses the engine of {@link Scenarios#options()}. */
  public ChildJvm engine(Engine engine) {
    if (engine == Engine.JVMTI) {
      Tools.requireShim();
    } else if (engine == Engine.BYTECODE) {
      // Each start and close discards compiled code, and C2 would spend the test's time redoing it.
      flags("-XX:TieredStopAtLevel=1");
    }
    return flags("-D" + Scenarios.ENGINE_PROPERTY + "=" + engine);
  }

  public ChildJvm classPath(Object... entries) {
    classPath = String.join(File.pathSeparator, Command.strings(entries));
    return this;
  }

  public ChildJvm variable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  public ChildJvm in(Path workingFolder) {
    folder = workingFolder;
    return this;
  }

  /** Starts {@code java} with these words after the flags: a main class and its arguments, say. */
  public Command start(Object... words) {
    List<String> command = new ArrayList<>(List.of(jdk.tool("java").toString(), "-cp", classPath));
    command.addAll(flags);
    command.addAll(Command.strings(words));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(variables);
    return Command.start(builder);
  }

  /** As {@link #start}, and waits for the end. */
  public Command.Result run(Object... words) {
    try (Command command = start(words)) {
      return command.await();
    }
  }

  /** Starts one scenario, for a test that acts on the child while it runs. */
  public Command startScenario(Class<?> scenarios, String method) {
    return start(Scenarios.class.getName(), Scenarios.names(scenarios, method).get(0));
  }

  /** Runs one scenario, and fails unless it passes. */
  public Command.Result passes(Class<?> scenarios, String method) {
    try (Command child = startScenario(scenarios, method)) {
      Command.Result result = child.await().ok();
      ScenarioRun.assertPassed(method, result);
      return result;
    }
  }

  /** Runs the named static methods in one child, or with no name all public ones. */
  public ScenarioRun scenarios(Class<?> scenarios, String... methods) {
    return runAll(Scenarios.names(scenarios, methods));
  }

  /** Runs all public static methods of these classes in one child. */
  public ScenarioRun allScenarios(Class<?>... classes) {
    return runAll(Arrays.stream(classes).flatMap(type -> Scenarios.names(type).stream()).toList());
  }

  private ScenarioRun runAll(List<String> names) {
    Command.Result result =
        run(Stream.concat(Stream.of(Scenarios.class.getName()), names.stream()).toArray());
    return new ScenarioRun(
        "JDK " + jdk.feature() + " " + flags,
        names.stream().map(name -> name.substring(name.indexOf('#') + 1)).toList(),
        result);
  }
}
