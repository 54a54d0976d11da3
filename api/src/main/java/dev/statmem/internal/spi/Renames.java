package dev.statmem.internal.spi;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.locks.LockSupport;

/** Puts a finished file in the place of another. */
public final class Renames {
  private static final int TRIES = 20;
  private static final long PAUSE_NANOS = 50_000_000;

  private Renames() {}

  /**
   * Renames in one step. Windows refuses that while a viewer or a virus scanner has the old file
   * open, so there it tries for a second, and then writes over the old file.
   */
  public static void replace(Path draft, Path file) throws IOException {
    for (int tried = 1; ; tried++) {
      try {
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        return;
      } catch (FileSystemException e) {
        if (File.separatorChar != '\\'
            || !file.getFileSystem().equals(FileSystems.getDefault())
            || !Files.isRegularFile(file)) {
          throw e;
        } else if (tried == TRIES) {
          overwrite(draft, file);
          return;
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  private static void overwrite(Path draft, Path file) throws IOException {
    try (InputStream in = new FileInputStream(draft.toFile());
        OutputStream out = new FileOutputStream(file.toFile())) {
      in.transferTo(out);
    }
    Files.delete(draft);
  }
}
