package dev.statmem.sampler.jvm;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** One of the files in which Linux describes a process. It is empty where that can't be read. */
public record SystemFile(String text) {
  /** Tests name a folder of their own, to stand in for other systems. */
  private static final String ROOT = System.getProperty("statmem.test.root", "");

  public static SystemFile read(String path) {
    try {
      // Asked first, since the exception would show in the program's own monitoring.
      File file = new File(new File(ROOT + path).exists() ? ROOT + path : path);
      if (File.separatorChar != '/' || !file.exists()) {
        return new SystemFile("");
      }
      try (InputStream in = new FileInputStream(file)) {
        return new SystemFile(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
      }
    } catch (IOException | SecurityException e) {
      return new SystemFile("");
    }
  }

  /** Returns the number that the file begins with, or the other. */
  public long numberOr(long other) {
    return numberAt(0, other);
  }

  /** Returns the bytes of a line such as {@code VmRSS: 12 kB} or {@code anon 4096}, or 0. */
  public long bytes(String key) {
    int start = ('\n' + text).indexOf('\n' + key);
    return start < 0 ? 0 : numberAt(start + key.length(), 0);
  }

  private long numberAt(int from, long other) {
    int start = from;
    while (start < text.length() && Character.isWhitespace(text.charAt(start))) {
      start++;
    }
    int end = start;
    while (end < text.length() && Character.isDigit(text.charAt(end))) {
      end++;
    }
    double unit = text.startsWith(" kB", end) ? 1024 : 1;
    return end == start ? other : (long) (unit * Double.parseDouble(text.substring(start, end)));
  }
}
