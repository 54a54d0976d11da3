package dev.statmem.export.common;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Words file failures so that they name both path and cause, which the JDK's often don't. */
public final class FileErrors {
  private FileErrors() {}

  public static IOException reading(Path file, IOException cause) {
    if (cause instanceof NoSuchFileException) {
      // Keeps the type, by which callers tell a first run from a damaged file.
      return new NoSuchFileException(file.toString(), null, "there is no such file");
    }
    return new IOException("Can't read " + file + ": " + reason(cause), cause);
  }

  static IOException writing(Path file, IOException cause) {
    String reason =
        cause instanceof NoSuchFileException ? "its folder does not exist" : reason(cause);
    return new IOException("Can't write " + file + ": " + reason, cause);
  }

  private static String reason(IOException cause) {
    if (cause instanceof AccessDeniedException) {
      return "permission denied";
    }
    String reason =
        cause instanceof FileSystemException failure ? failure.getReason() : cause.getMessage();
    return reason == null ? cause.toString() : reason;
  }
}
