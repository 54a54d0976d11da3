package dev.statmem.tests.harness;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Finds what tests need from the machine and the build. */
public final class Tools {
  public static final String RELEASED_VERSION = "0.2.0";

  private Tools() {}

  /** Returns the checkout. */
  public static Path root() {
    return Path.of(System.getProperty("statmem.root", "..")).toAbsolutePath().normalize();
  }

  public static Path agentJar() {
    Path jar = root().resolve("agent/target/statmem.jar");
    return Files.exists(jar) ? jar : missing(jar + " (run mvn verify, which builds it)");
  }

  /** Returns an artifact of the last release, from the folder that {@code -Dreleased} names. */
  public static Path released(String artifact) {
    String jar = "statmem-" + artifact + "-" + RELEASED_VERSION + ".jar";
    Path file = Path.of(System.getProperty("released", ""), jar);
    return Files.exists(file) ? file : missing(jar + " (.ci/run builds it, and sets -Dreleased)");
  }

  /** Skips the test unless the build had a C compiler. */
  public static void requireShim() {
    String[] files =
        root().resolve("sampler/target/classes/dev/statmem/sampler/shim").toFile().list();
    if (files == null || Arrays.stream(files).noneMatch(name -> name.startsWith("statmem-"))) {
      missing("the shim, and so a C compiler");
    }
  }

  /** Returns a program on the PATH, under the first of its names that is there. */
  public static Path program(String... names) {
    for (String name : names) {
      for (String folder : System.getenv("PATH").split(File.pathSeparator, -1)) {
        if (Files.isExecutable(Path.of(folder, name))) {
          return Path.of(folder, name);
        }
      }
    }
    return missing(names[0] + " on the PATH");
  }

  /** Skips the test with a reason, or fails it under CI=true. */
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  public static <T> T missing(String what) {
    String reason = "This test needs " + what;
    return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
  }

  /** Compiles a C or C++ file that lies among a test's resources, and returns the library. */
  public static Path library(Class<?> test, String source, Path folder) {
    Path library = folder.resolve("lib" + source.replaceFirst("\\.c(pp)?$", ".so"));
    Path resources = root().resolve("tests/src/test/resources");
    Command.run(
            program(source.endsWith(".cpp") ? "c++" : "cc"),
            "-shared",
            "-fPIC",
            "-pthread",
            "-I" + Path.of(System.getProperty("java.home"), "include"),
            "-I" + root().resolve("sampler/src/main/c/include"),
            "-o",
            library,
            resources.resolve(test.getPackageName().replace('.', '/')).resolve(source))
        .ok();
    return library;
  }
}
