package dev.statmem.agent.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A path in which {@code %p} is the process id, {@code %t} the time and {@code %%} a percent. */
public final class FileTemplate {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final String text;

  public FileTemplate(String text) {
    this.text = text;
  }

  String text() {
    return text;
  }

  /** Returns the absolute path for a file that is written at this time. */
  Path at(Instant time) {
    StringBuilder path = new StringBuilder();
    int next = 0;
    while (next < text.length()) {
      char letter = text.charAt(next++);
      if (letter != '%') {
        path.append(letter);
        continue;
      }
      switch (next < text.length() ? text.charAt(next++) : ' ') {
        case 'p' -> path.append(ProcessHandle.current().pid());
        case 't' -> path.append(TIME.format(time));
        case '%' -> path.append('%');
        default ->
            throw new IllegalArgumentException(
                "In a path, % starts %p (the process id), %t (the time) or %% (a percent sign).");
      }
    }
    return Path.of(path.toString()).toAbsolutePath();
  }

  /**
   * Returns the path for now, if a file can be written there. A mistake should show at the start,
   * not when the profile is due. An existing file is left as it is.
   */
  public Path writable() {
    Path file = at(Instant.now());
    Path folder = file.getParent();
    if (folder == null || Files.isDirectory(file)) {
      throw new IllegalArgumentException(file + " is a folder; name a file.");
    }
    if (!Files.isDirectory(folder)) {
      throw new IllegalArgumentException("The folder " + folder + " does not exist; create it.");
    }
    try {
      // Asking the file system is not enough: root "can" write to /proc.
      Files.delete(
          Files.createFile(
              folder.resolve(".statmem-" + ProcessHandle.current().pid() + System.nanoTime())));
    } catch (IOException e) {
      throw new IllegalArgumentException("No file can be made in " + folder + " (" + e + ").", e);
    }
    return file;
  }
}
