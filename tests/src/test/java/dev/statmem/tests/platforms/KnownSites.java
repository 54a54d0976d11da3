package dev.statmem.tests.platforms;

import java.io.FileInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Allocates known bytes at three sites, and keeps those of one. */
public final class KnownSites {
  static final long SITE_BYTES = 32 << 20;
  static final List<Object> KEPT = new ArrayList<>();
  static volatile Object sink;

  private KnownSites() {}

  // An array's header has 16 bytes.
  private static void small() {
    sink = new byte[128 - 16];
  }

  private static void large() {
    sink = new byte[8192 - 16];
  }

  private static void kept() {
    KEPT.add(new byte[8192 - 16]);
  }

  /** Takes a file that the agent keeps writing, and holds it open until that has been replaced. */
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < SITE_BYTES / 8192; i++) {
      for (int j = 0; j < 64; j++) {
        small();
      }
      large();
      kept();
    }
    for (int i = 0; i < 10; i++) {
      KEPT.add(new Deflater());
    }
    Path file = Path.of(args[0]);
    while (!Files.exists(file)) {
      Thread.sleep(100);
    }
    try (InputStream unused = new FileInputStream(file.toFile())) {
      Object before = Files.getLastModifiedTime(file);
      while (Files.getLastModifiedTime(file).equals(before)) {
        Thread.sleep(100);
      }
    }
  }
}
