package dev.statmem.export.common;

import dev.statmem.internal.spi.Renames;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces a file in one step, so that a reader sees all of the old one or all of the new. */
public final class AtomicFile {
  private AtomicFile() {}

  /** Writes a file's bytes. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Writes the file, through a link and with the permissions of the file that it replaces. */
  public static void write(Path file, Content content) throws IOException {
    try {
      if (!Files.exists(file)) {
        replace(file, content);
      } else if (Files.isRegularFile(file)) {
        replace(file.toRealPath(), content);
      } else {
        // A rename would put a plain file in the place of a pipe or a device.
        try (OutputStream out = open(file)) {
          content.writeTo(out);
        }
      }
    } catch (IOException e) {
      throw FileErrors.writing(file, e);
    }
  }

  private static void replace(Path file, Content content) throws IOException {
    // Not createTempFile, whose files only their owner can read.
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path draft = file.resolveSibling(".statmem-" + unique + ".tmp");
    Files.createFile(draft);
    try {
      try (OutputStream out = open(draft)) {
        copyPermissions(file, draft);
        content.writeTo(out);
      }
      Renames.replace(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** A channel needs direct memory, which may be just what the program has run out of. */
  private static OutputStream open(Path file) throws IOException {
    return file.getFileSystem().equals(FileSystems.getDefault())
        ? new FileOutputStream(file.toFile())
        : Files.newOutputStream(file);
  }

  private static void copyPermissions(Path from, Path to) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
    if (view != null && Files.exists(from)) {
      view.setPermissions(Files.getPosixFilePermissions(from));
    }
  }
}
