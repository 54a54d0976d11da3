package dev.statmem.sampler.shim;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Names the shim that fits this JVM. build.xml gives its files the same names. */
final class Platform {
  private Platform() {}

  static String shimFile() {
    String system = System.getProperty("os.name", "");
    String processor = System.getProperty("os.arch", "");
    return shimFile(system, processor, system.equals("Linux") && runsOnMusl(normal(processor)));
  }

  static String shimFile(String osName, String osArch, boolean musl) {
    String system = osName.toLowerCase(Locale.ROOT);
    if (system.startsWith("windows")) {
      return "statmem-windows-" + normal(osArch) + ".dll";
    } else if (system.startsWith("mac")) {
      return "statmem-macos-" + normal(osArch) + ".dylib";
    }
    return "statmem-" + system + (musl ? "-musl-" : "-") + normal(osArch) + ".so";
  }

  private static String normal(String processor) {
    return switch (processor) {
      case "amd64" -> "x86_64";
      case "arm64" -> "aarch64";
      default -> processor;
    };
  }

  /** A system may have both C libraries, so what counts is the one that this process has loaded. */
  private static boolean runsOnMusl(String processor) {
    try {
      if (!new File("/lib/ld-musl-" + processor + ".so.1").exists()) {
        return false;
      }
      try (InputStream in = new FileInputStream("/proc/self/maps")) {
        String maps = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        return maps.contains("/ld-musl-") || maps.contains("musl/libc.so");
      }
    } catch (IOException e) {
      return true;
    } catch (SecurityException e) {
      return false;
    }
  }
}
