package dev.statmem.jmh.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A JVM with our class path, which takes lines of text and replies with lines of numbers. */
public final class MeasuredJvm implements AutoCloseable {
  /**
   * Flags for a heap whose size and page faults don't change during a measurement, real frames in
   * {@link Stacks}, and real arrays in {@link SmallObjects}.
   */
  public static final List<String> STEADY =
      List.of(
          "-Xms1g",
          "-Xmx1g",
          "-Xmn256m",
          "-XX:+AlwaysPreTouch",
          "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=dontinline," + Stacks.class.getName() + "::descend",
          "-XX:CompileCommand=dontinline," + SmallObjects.class.getName() + "::site*");

  private static final String REPLY_PREFIX = "reply:";
  private static final int EXIT_SECONDS = 10;

  private final String name;
  private final Process process;
  private final BufferedReader replies;
  private final Writer requests;

  private MeasuredJvm(String name, Process process) {
    this.name = name;
    this.process = process;
    this.replies = process.inputReader(UTF_8);
    this.requests = process.outputWriter(UTF_8);
  }

  /** Returns the home of the running JDK. */
  public static Path thisJdk() {
    return Path.of(System.getProperty("java.home"));
  }

  /** Starts a main class on the running JDK. */
  public static MeasuredJvm start(List<String> flags, Class<?> main, Object... args)
      throws IOException {
    return start(thisJdk(), flags, main, args);
  }

  /** Starts a main class, with G1 unless a flag names a collector. */
  public static MeasuredJvm start(Path jdk, List<String> flags, Class<?> main, Object... args)
      throws IOException {
    List<String> words = Arrays.stream(args).map(String::valueOf).toList();
    List<String> command = new ArrayList<>();
    command.add(jdk.resolve("bin/java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:+EnableDynamicAgentLoading"));
    if (flags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"))) {
      command.add("-XX:+UseG1GC");
    }
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(words);
    return new MeasuredJvm(
        main.getSimpleName() + words,
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start());
  }

  /** Runs a main class to its first reply, and returns that. */
  public static double[] run(List<String> flags, Class<?> main, Object... args) throws IOException {
    try (MeasuredJvm child = start(flags, main, args)) {
      return child.receive();
    }
  }

  /** Called in the child: sends numbers to the parent. */
  public static void reply(double... numbers) {
    System.out.println(
        Arrays.stream(numbers)
            .mapToObj(Double::toString)
            .collect(Collectors.joining(" ", REPLY_PREFIX, "")));
  }

  public void send(String request) throws IOException {
    requests.write(request + "\n");
    requests.flush();
  }

  /** Waits for a reply. Anything else that the child prints goes to our standard error. */
  public double[] receive() throws IOException {
    for (String line = replies.readLine(); line != null; line = replies.readLine()) {
      if (line.startsWith(REPLY_PREFIX)) {
        return Arrays.stream(line.substring(REPLY_PREFIX.length()).split(" ", -1))
            .filter(word -> !word.isEmpty())
            .mapToDouble(Double::parseDouble)
            .toArray();
      }
      System.err.println(line);
    }
    throw new IOException(name + " ended with status " + process.onExit().join().exitValue());
  }

  public double[] ask(String request) throws IOException {
    send(request);
    return receive();
  }

  public Process process() {
    return process;
  }

  /** Ends the child's input, and kills it if that does not end it. */
  @Override
  public void close() throws IOException {
    try {
      requests.close();
      process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      process.destroyForcibly();
    }
  }
}
