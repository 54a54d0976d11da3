package dev.statmem.internal.spi;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** Stands in for {@code Files.createTempDirectory}, which is slow to seed its SecureRandom. */
public final class PrivateFolders {
  private PrivateFolders() {}

  /** Makes a new folder that only this user can enter, where the system has such permissions. */
  public static Path create(Path parent, String prefix) throws IOException {
    // The name needn't be secret, since creation fails if it is taken.
    Path folder = parent.resolve(prefix + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    try {
      return Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (UnsupportedOperationException noPermissions) {
      return Files.createDirectory(folder);
    }
  }
}
