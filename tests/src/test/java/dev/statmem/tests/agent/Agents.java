package dev.statmem.tests.agent;

import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts programs under the agent jar, and the jar's command line. */
public final class Agents {
  private Agents() {}

  /** Returns a JVM whose class path has the tests and JUnit's assertions, but none of our jars. */
  public static ChildJvm jvm(Jdk jdk, Path folder, Object... moreClassPath) {
    Tools.requireShim();
    List<Object> classPath = new ArrayList<>(List.of(moreClassPath));
    classPath.add(testClasses());
    Stream.of("junit-jupiter-api", "junit-platform-commons", "opentest4j")
        .map(ChildJvm::classPathEntry)
        .forEach(classPath::add);
    return ChildJvm.on(jdk)
        .in(folder)
        .classPath(classPath.toArray())
        .flags("-XX:TieredStopAtLevel=1", "-Xmx256m", "--enable-native-access=ALL-UNNAMED")
        // On a busy machine no pause is brief, and there would be no rounds and no holders.
        .flags("-Dstatmem.test.briefMillis=5000");
  }

  public static String flag(String options) {
    return "-javaagent:" + Tools.agentJar() + "=" + options;
  }

  static Path testClasses() {
    return ChildJvm.classPathEntry("test-classes");
  }

  static Path api() {
    return ChildJvm.classPathEntry(File.separator + "api" + File.separator + "target");
  }

  public static Command statmem(Path folder, String... words) {
    Stream<Object> start = Stream.of("-jar", Tools.agentJar());
    return jvm(Jdk.AT_HAND, folder).start(Stream.concat(start, Stream.of(words)).toArray());
  }
}
