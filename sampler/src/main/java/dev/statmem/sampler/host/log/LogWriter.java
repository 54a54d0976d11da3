package dev.statmem.sampler.host.log;

import dev.statmem.ledger.log.LogSink;
import dev.statmem.sampler.engine.OwnThread;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes records to the disk on its own thread, so that a slow disk holds up nobody else. */
public final class LogWriter implements LogSink, Runnable {
  private static final long MAX_BACKLOG_BYTES = 4 << 20;
  private static final long CHECK_NANOS = 500_000_000;
  private static final long CLOSE_MILLIS = 5_000;

  private final LogFile file;
  private final OwnThread thread = OwnThread.create("statmem-log", this);
  private volatile @Nullable Throwable failure;

  // Written by the writer's thread.
  private volatile boolean displaced;
  private long checkedNanos = System.nanoTime();

  // The lock guards these. A batch stays in the backlog while it is being written.
  private final Object lock = new Object();
  private final Deque<Batch> backlog = new ArrayDeque<>();
  private long appendedBytes;
  private volatile boolean closing;

  private LogWriter(LogFile file) {
    this.file = file;
  }

  /**
   * Creates the file.
   *
   * @throws UncheckedIOException naming the path, if it can't be created
   */
  public static LogWriter open(Path file) {
    try {
      return new LogWriter(LogFile.create(file));
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Can't create the event log "
              + file
              + " ("
              + e
              + "); name a file in a folder that exists and is writable.",
          e);
    }
  }

  @Override
  public boolean canBeReplaced() {
    return file.isRegular();
  }

  /**
   * Starts with the first record. That is on disk on return, so even an instant crash has a log.
   */
  @Override
  public void start(Batch first) {
    if (file.isRegular()) {
      try {
        file.append(first.records());
      } catch (IOException e) {
        fail(e);
      }
    } else {
      submit(first);
    }
    thread.start();
  }

  @Override
  public boolean hasFailed() {
    return failure != null;
  }

  @Override
  public List<String> notes() {
    Throwable cause = failure;
    return cause == null
        ? displaced ? List.of(displacement()) : List.of()
        : List.of(
            "The event log " + file.path() + " has stopped: " + cause + ". Sampling goes on.");
  }

  @Override
  public void fail(Throwable cause) {
    synchronized (lock) {
      if (failure == null) {
        failure = cause;
      }
      lock.notifyAll();
    }
  }

  @Override
  public boolean isIdle() {
    synchronized (lock) {
      return backlog.isEmpty();
    }
  }

  @Override
  public boolean isBehind() {
    synchronized (lock) {
      return appendedBytes > MAX_BACKLOG_BYTES;
    }
  }

  @Override
  public void submit(Batch batch) {
    synchronized (lock) {
      backlog.addLast(batch);
      appendedBytes += batch.replaces() ? 0 : batch.sizeBytes();
      lock.notifyAll();
    }
  }

  /**
   * Waits for the backlog, but not for ever: a thread that is stuck in the kernel is left there.
   */
  @Override
  public void close() {
    synchronized (lock) {
      closing = true;
      lock.notifyAll();
    }
    thread.awaitEnd(CLOSE_MILLIS);
  }

  @Override
  public void run() {
    try {
      try {
        for (Batch batch = next(); batch != null; batch = next()) {
          write(batch);
          checkPlace();
        }
      } finally {
        file.close();
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      fail(e);
    }
    synchronized (lock) {
      backlog.clear();
    }
    if (failure != null) {
      // The log may be the program's only output, and then no profile would tell.
      System.err.println("statmem: WARNING: " + notes().get(0));
    }
  }

  /** Writing goes on, since a file that was only moved is still a whole log. */
  private void checkPlace() {
    try {
      if (closing || System.nanoTime() - checkedNanos > CHECK_NANOS) {
        checkedNanos = System.nanoTime();
        boolean known = displaced;
        displaced = !file.isInPlace();
        if (displaced && !known) {
          System.err.println("statmem: WARNING: " + displacement());
        }
      }
    } catch (OutOfMemoryError full) {
      // Appending needs no heap, and must outlast this.
    }
  }

  private String displacement() {
    return "The event log "
        + file.path()
        + ", or its folder, has been deleted or moved, so that path has no log of this run."
        + " Sampling goes on.";
  }

  private void write(Batch batch) throws IOException {
    if (batch.replaces()) {
      file.replace(batch.records());
    } else {
      file.append(batch.records());
    }
    synchronized (lock) {
      backlog.removeFirst();
      appendedBytes -= batch.replaces() ? 0 : batch.sizeBytes();
    }
  }

  private @Nullable Batch next() {
    synchronized (lock) {
      while (backlog.isEmpty() && !closing && failure == null) {
        try {
          lock.wait();
        } catch (InterruptedException e) {
          // Some programs interrupt every thread they find. Only close() ends this one.
        }
      }
      return failure == null ? backlog.peekFirst() : null;
    }
  }
}
