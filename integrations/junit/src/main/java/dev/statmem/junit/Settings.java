package dev.statmem.junit;

import dev.statmem.Engine;
import dev.statmem.export.Format;
import dev.statmem.internal.spi.Quantities;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The run's configuration parameters. */
record Settings(
    Path report, long intervalBytes, boolean keptAfter, Engine engine, boolean autoDetected) {
  static Settings of(ExtensionContext context) {
    return new Settings(
        read(
            context,
            "statmem.junit.report",
            buildFolder() + "/statmem-tests.html",
            Settings::report),
        read(context, "statmem.junit.interval", "4 KiB", Quantities::bytes),
        read(context, "statmem.junit.keptAfter", "true", Settings::flag),
        read(context, "statmem.junit.engine", "auto", Settings::engine),
        read(
            context,
            "junit.jupiter.extensions.autodetection.enabled",
            "false",
            Boolean::parseBoolean));
  }

  /** Gradle gives each JVM that runs tests this property. */
  private static String buildFolder() {
    return System.getProperty("org.gradle.test.worker") == null ? "target" : "build";
  }

  private static <T> T read(
      ExtensionContext context, String key, String fallback, Function<String, T> parser) {
    try {
      return parser.apply(context.getConfigurationParameter(key).orElse(fallback).strip());
    } catch (IllegalArgumentException e) {
      throw new ExtensionConfigurationException(key + ": " + e.getMessage(), e);
    }
  }

  private static Path report(String text) {
    Path file = Path.of(text.replace("%p", Long.toString(ProcessHandle.current().pid())));
    Format.of(file); // Refuses an unknown ending now, not after the last test.
    return file.toAbsolutePath();
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException("'" + text + "' is not true or false.");
    };
  }

  private static Engine engine(String text) {
    for (Engine engine : Engine.values()) {
      if (engine.name().equalsIgnoreCase(text)) {
        return engine;
      }
    }
    throw new IllegalArgumentException("'" + text + "' is not auto, jvmti or bytecode.");
  }
}
