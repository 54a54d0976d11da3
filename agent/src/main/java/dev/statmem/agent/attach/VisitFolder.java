package dev.statmem.agent.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/**
 * The private folder through which {@code statmem attach} and its target talk. It lies in the
 * target's own temporary folder, which is all that the two are sure to share. It uses streams,
 * since the target may have no direct memory left.
 */
public final class VisitFolder {
  /** The files. Each is written once, and appears whole. */
  public enum Message {
    /** From the command: the agent's options. */
    OPTIONS,
    /** From the target: it has started a sampler, and what to know of that. */
    STARTED,
    /** From the target, in place of that: it has a sampler already, which ignores these options. */
    READING,
    /** From the command: the time is up. */
    STOP,
    /** From the target: why there is no profile. */
    FAILED,
    /** From the target, last of all: nothing of ours runs there any more. */
    DONE
  }

  private final Path path;

  public VisitFolder(Path path) {
    this.path = path;
  }

  public Path path() {
    return path;
  }

  public Path profile() {
    return path.resolve("profile.json");
  }

  public void send(Message message, String text) throws IOException {
    Path draft = path.resolve(message + ".tmp");
    try (OutputStream out = new FileOutputStream(draft.toFile())) {
      out.write(text.getBytes(UTF_8));
    }
    Files.move(draft, path.resolve(message.name()), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns null if it has not been sent. */
  public @Nullable String receive(Message message) throws IOException {
    File file = path.resolve(message.name()).toFile();
    if (!file.exists()) {
      return null;
    }
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Takes the lock that shows the command to be alive. The system frees it however that ends. */
  public RandomAccessFile claim() throws IOException {
    RandomAccessFile file = new RandomAccessFile(lockFile(), "rw");
    try {
      file.getChannel().lock();
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Returns whether another process holds that lock. */
  public boolean isClaimed() {
    // Someone may interrupt every thread, which would close the channel.
    Thread.interrupted();
    try (RandomAccessFile file = new RandomAccessFile(lockFile(), "r")) {
      return file.getChannel().tryLock(0, Long.MAX_VALUE, /* shared= */ true) == null;
    } catch (ClosedChannelException
        | FileLockInterruptionException
        | OverlappingFileLockException e) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private File lockFile() {
    return path.resolve("lock").toFile();
  }

  /** Deletes what can be. Windows keeps a file that is open, which a later attach then deletes. */
  public void delete() {
    File[] files = path.toFile().listFiles();
    for (File file : files == null ? new File[0] : files) {
      file.delete();
    }
    path.toFile().delete();
  }
}
