package dev.statmem.sampler.shim;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A copy of the shim on disk, in a new folder of its own. Each class loader needs one, since the
 * JVM binds a library file to one loader.
 */
final class Unpacking implements AutoCloseable {
  private static final String PREFIX = "statmem-shim-";

  /** Left beside a copy that is loaded and could not be deleted. */
  private static final String LEFT_OVER = "left-over";

  private final Path folder;
  private final File file;

  Unpacking(Path parent, String name) throws IOException {
    // Not createTempDirectory. Its SecureRandom would set up the JDK's security providers before
    // the host has configured them. The name needn't be secret, since a taken one is refused.
    folder = parent.resolve(PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    if (File.separatorChar == '/') {
      Files.createDirectory(folder, asFileAttribute(fromString("rwx------")));
    } else {
      Files.createDirectory(folder);
    }
    file = folder.resolve(name).toFile();
  }

  /** Returns the file's path. */
  String write(byte[] library) throws IOException {
    // A stream, since a channel needs direct memory.
    try (OutputStream out = new FileOutputStream(file)) {
      out.write(library);
    }
    return file.getPath();
  }

  /**
   * Deletes the copy, which a loaded library needs no longer. Windows refuses that for as long as
   * it is loaded, so there each start deletes what earlier ones have left.
   */
  @Override
  public void close() {
    if (delete(folder)) {
      return;
    }
    try (DirectoryStream<Path> others =
        Files.newDirectoryStream(folder.resolveSibling("."), PREFIX + "*")) {
      for (Path other : others) {
        // Without the mark it may be about to be loaded.
        if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
            && Files.exists(other.resolve(LEFT_OVER))) {
          delete(other);
        }
      }
      Files.createFile(folder.resolve(LEFT_OVER));
    } catch (IOException | DirectoryIteratorException e) {
      // The shim is loaded all the same.
    }
  }

  private boolean delete(Path copy) {
    File library = copy.resolve(file.getName()).toFile();
    if (!library.delete() && library.exists()) {
      return false;
    }
    copy.resolve(LEFT_OVER).toFile().delete();
    copy.toFile().delete();
    return true;
  }
}
