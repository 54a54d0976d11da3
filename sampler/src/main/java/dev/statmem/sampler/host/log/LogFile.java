package dev.statmem.sampler.host.log;

import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import dev.statmem.internal.spi.Renames;
import dev.statmem.ledger.log.LogFormat;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The log on disk. After {@link #create} it belongs to the writer's thread. It uses streams, since
 * a channel needs direct memory and is closed by any interrupt.
 */
final class LogFile {
  private final Path path;
  private final boolean regular;
  private @Nullable OutputStream stream;
  private @Nullable Object identity;
  private boolean headed;

  private LogFile(Path path, boolean regular) {
    this.path = path;
    this.regular = regular;
  }

  /** Makes an empty file, after moving an earlier one aside. A device or pipe is left in place. */
  static LogFile create(Path wanted) throws IOException {
    if (Files.isDirectory(wanted)) {
      throw new IOException("it is a folder");
    }
    if (Files.exists(wanted) && !Files.isRegularFile(wanted)) {
      return new LogFile(wanted, false);
    }
    Path path = wanted.toAbsolutePath();
    if (Files.exists(path)) {
      path = path.toRealPath();
      if (Files.size(path) > 0) {
        moveAside(path);
      }
    }
    LogFile file = new LogFile(path, true);
    file.stream = new FileOutputStream(path.toFile());
    file.identity = identity(path);
    return file;
  }

  /**
   * Renames {@code run.smlog} to the first free one of {@code run.1.smlog}, {@code run.2.smlog}.
   */
  private static void moveAside(Path path) throws IOException {
    String name = String.valueOf(path.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    for (int number = 1; ; number++) {
      try {
        Files.move(
            path, path.resolveSibling(name.substring(0, dot) + "." + number + name.substring(dot)));
        return;
      } catch (FileAlreadyExistsException e) {
        // An earlier run has that number.
      }
    }
  }

  private static @Nullable Object identity(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }

  Path path() {
    return path;
  }

  boolean isRegular() {
    return regular;
  }

  /**
   * Returns false if the file that is being written has been deleted, or no longer has its name.
   */
  boolean isInPlace() {
    try {
      return !regular || Objects.equals(identity, identity(path));
    } catch (IOException e) {
      return false;
    }
  }

  void append(List<byte[]> records) throws IOException {
    if (stream == null) {
      // Not in create(), because opening a pipe waits for its reader.
      stream = new FileOutputStream(path.toFile());
    }
    if (!headed) {
      stream.write(LogFormat.header());
      headed = true;
    }
    // No iterator: appending allocates nothing, so it goes on while the heap is full.
    for (int i = 0; i < records.size(); i++) {
      stream.write(records.get(i));
    }
  }

  /**
   * Swaps in a file of these records and the same permissions, so that a crash at any moment leaves
   * a whole log.
   */
  void replace(List<byte[]> records) throws IOException {
    if (!regular) {
      throw new IOException("events were dropped, and only a regular file can be rewritten");
    }
    if (Files.exists(path) && !Objects.equals(identity, identity(path))) {
      throw new IOException("another file has taken its name");
    }
    Path next = path.resolveSibling(path.getFileName() + ".next");
    PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
    PosixFileAttributes old = view != null && Files.exists(path) ? view.readAttributes() : null;
    close();
    try {
      Files.deleteIfExists(next);
      if (old == null) {
        Files.createFile(next);
      } else {
        createLike(old, next);
      }
      stream = new FileOutputStream(next.toFile());
      headed = false;
      append(records);
      close();
      Renames.replace(next, path);
    } finally {
      Files.deleteIfExists(next);
    }
    stream = new FileOutputStream(path.toFile(), /* append= */ true);
    identity = identity(path);
    if (old != null && !old.permissions().contains(OWNER_WRITE)) {
      path.toFile().setWritable(false);
    }
  }

  /**
   * Creates a file that its owner may write, and that otherwise has another's permissions. It gets
   * that one's group and owner too, where we are allowed to give them.
   */
  private static void createLike(PosixFileAttributes model, Path file) throws IOException {
    // Private at first, since whoever opened it now could go on reading it.
    Files.createFile(file, PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE)));
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    Set<PosixFilePermission> permissions = new HashSet<>(model.permissions());
    permissions.add(OWNER_WRITE);
    try {
      view.setGroup(model.group());
      view.setOwner(model.owner());
    } catch (FileSystemException notAllowed) {
      if (!view.readAttributes().group().equals(model.group())) {
        // They were meant for another group.
        permissions.removeAll(PosixFilePermissions.fromString("---rwx---"));
      }
    }
    // A mount that gives all its files the same permissions refuses to set any.
    if (!view.readAttributes().permissions().equals(permissions)) {
      view.setPermissions(permissions);
    }
  }

  void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
