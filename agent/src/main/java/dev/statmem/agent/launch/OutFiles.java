package dev.statmem.agent.launch;

import dev.statmem.Profile;
import dev.statmem.agent.launch.OutFile.Occasion;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Writes the {@code out=} files. A write that fails or hangs is noted, and the others go on. */
final class OutFiles {
  // After so long without progress the next file is begun, and then this one is given up.
  private static final long SLOW_NANOS = 300_000_000;
  private static final long STUCK_NANOS = 5_000_000_000L;

  private static final long POLL_NANOS = 20_000_000;

  /** One file's write, on a thread that may stay in the kernel for good. */
  private final class Write {
    final OutFile out;
    final Runnable work;
    final Thread thread;
    volatile @Nullable Path written;
    volatile boolean ended;
    private long cpuNanos;
    private long progressNanos = System.nanoTime();

    Write(OutFile out, Profile profile, Occasion occasion, Instant now) {
      this.out = out;
      Thread waiter = Thread.currentThread();
      // This object lasts until the next write, and a profile may take megabytes.
      AtomicReference<@Nullable Profile> pending = new AtomicReference<>(profile);
      work =
          () -> {
            try {
              save(Objects.requireNonNull(pending.getAndSet(null)), occasion, out.template.at(now));
            } catch (OutOfMemoryError full) {
              // There was no room even for the note.
            } finally {
              ended = true;
              LockSupport.unpark(waiter);
            }
          };
      thread = AgentSupport.newUnsampledThread("statmem-write", work);
    }

    void begin() {
      try {
        thread.start();
      } catch (OutOfMemoryError noThread) {
        work.run();
      }
    }

    private void save(Profile profile, Occasion occasion, Path file) {
      try {
        written = out.write(profile, occasion, file);
      } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
        // Without the time in it, a failure that repeats is one note.
        notes.add(name() + " failed: " + e.toString().replace(file.toString(), "it"));
      }
    }

    String name() {
      return "out=" + out.template.text();
    }

    /** Waits for as long as the thread gets on, and returns whether it has ended. */
    boolean await(long patienceNanos) {
      while (!ended && System.nanoTime() - progressNanos < patienceNanos) {
        // Someone may interrupt every thread, and then parking would spin.
        Thread.interrupted();
        LockSupport.parkNanos(POLL_NANOS);
        long nowCpuNanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
        progressNanos = nowCpuNanos != cpuNanos ? System.nanoTime() : progressNanos;
        cpuNanos = nowCpuNanos;
      }
      return ended;
    }
  }

  private final List<OutFile> outs = new ArrayList<>();
  private final Notes notes;

  // Both guarded by this.
  private final Map<OutFile, Write> latest = new HashMap<>();
  private boolean finished;

  OutFiles(List<FileTemplate> templates, int filesKept, Notes notes) {
    this.notes = notes;
    for (FileTemplate template : templates) {
      outs.add(new OutFile(template, filesKept));
    }
  }

  boolean hasAny() {
    return !outs.isEmpty();
  }

  /** Comes before the first write, and returns where the files of a run that died now are. */
  List<Path> keepEarlierRun() {
    List<Path> kept = new ArrayList<>();
    for (OutFile out : outs) {
      try {
        Path aside = out.keepEarlierRun();
        if (aside != null) {
          kept.add(aside);
        }
      } catch (IOException e) {
        notes.add("The last run's " + out.template.text() + " could not be kept: " + e);
      }
    }
    return kept;
  }

  /** Returns the files that were written. Nothing is after the exit's profile. */
  synchronized List<Path> write(Profile profile, Occasion occasion) {
    AgentSupport.borrowMetaspace();
    try {
      return writeAll(profile, occasion);
    } finally {
      AgentSupport.returnMetaspace();
    }
  }

  private List<Path> writeAll(Profile profile, Occasion occasion) {
    if (finished) {
      return List.of();
    } else if (profile.health().failed()) {
      notes.add("A snapshot failed, so the earlier out= files were kept.");
      return List.of();
    }
    finished = occasion == Occasion.EXIT;
    Profile noted = notes.addTo(profile);
    Instant now = Instant.now();
    List<Write> writes = new ArrayList<>();
    for (OutFile out : outs) {
      Write last = latest.get(out);
      if (last == null || last.ended) {
        Write write = new Write(out, noted, occasion, now);
        write.begin();
        latest.put(out, write);
        writes.add(write);
        write.await(SLOW_NANOS);
      }
    }
    List<Path> files = new ArrayList<>();
    for (Write write : writes) {
      if (!write.await(STUCK_NANOS)) {
        notes.add(
            write.name()
                + " has not got on for 5 s, and is not waited for. It may be a pipe that nobody"
                + " reads, or on a mount that hangs.");
      }
      Path file = write.written;
      if (file != null) {
        files.add(file);
      }
    }
    return files;
  }
}
