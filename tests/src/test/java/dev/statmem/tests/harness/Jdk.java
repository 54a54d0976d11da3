package dev.statmem.tests.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The JDKs that child JVMs run on: JAVA17_HOME, JAVA21_HOME and JAVA25_HOME, or whatever is
 * installed.
 */
public enum Jdk {
  /** Too old for Statmem. */
  JDK11(11),
  JDK17(17),
  JDK21(21),
  JDK25(25),
  /** The one that runs the tests, whichever it is. */
  AT_HAND(Runtime.version().feature());

  private final int feature;

  Jdk(int feature) {
    this.feature = feature;
  }

  /** Returns all three under {@code -Pmatrix}, and otherwise the one at hand. */
  public static Stream<Jdk> selected() {
    return Boolean.getBoolean("statmem.matrix")
        ? Stream.of(JDK17, JDK21, JDK25)
        : Stream.of(AT_HAND);
  }

  public int feature() {
    return feature;
  }

  /** Returns one of the JDK's programs, such as {@code java}. */
  public Path tool(String name) {
    List<Path> homes = new ArrayList<>();
    String named = System.getenv("JAVA" + feature + "_HOME");
    // Some builds of old JDKs don't say what they are.
    if (named != null && (this == JDK11 || isHome(Path.of(named)))) {
      return Path.of(named, "bin", name);
    }
    homes.add(Path.of(System.getProperty("java.home")));
    File[] installed = new File("/usr/lib/jvm").listFiles();
    for (File home : installed == null ? new File[0] : installed) {
      homes.add(home.toPath());
    }
    return homes.stream()
        .filter(this::isHome)
        .findFirst()
        .map(home -> home.resolve("bin").resolve(name))
        .orElseGet(() -> Tools.missing("JDK " + feature + " (set JAVA" + feature + "_HOME)"));
  }

  private boolean isHome(Path home) {
    Path release = home.resolve("release");
    try {
      return Files.exists(release)
          && Pattern.compile("JAVA_VERSION=\"" + feature + "\\b")
              .matcher(Files.readString(release))
              .find();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
