package dev.statmem.agent;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.export.Profiles;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Writes the {@code out=} files. A write that fails is noted, and the others go on. */
final class OutFiles {
  private final Sampler sampler;
  private final int filesKept;
  private final Notes notes;

  // Both guarded by this. Only files that this process wrote are ever deleted.
  private final Map<FileTemplate, Deque<Path>> written = new LinkedHashMap<>();
  private boolean finished;

  OutFiles(Sampler sampler, List<FileTemplate> outs, int filesKept, Notes notes) {
    this.sampler = sampler;
    this.filesKept = filesKept;
    this.notes = notes;
    for (FileTemplate out : outs) {
      written.put(out, new ArrayDeque<>());
    }
  }

  /** Writes a snapshot a period after the last write ended, for as long as the JVM runs. */
  void writeEvery(Duration period) {
    AgentSupport.newUnsampledThread("statmem-writer", () -> repeat(period)).start();
  }

  private void repeat(Duration period) {
    while (true) {
      try {
        TimeUnit.NANOSECONDS.sleep(period.toNanos());
        if (!writeUnlessFinished()) {
          return;
        }
      } catch (InterruptedException | OutOfMemoryError e) {
        // Programs interrupt threads that aren't theirs, and with a full heap even a note can
        // fail. Neither is a reason to give up on the next period.
      }
    }
  }

  private synchronized boolean writeUnlessFinished() {
    if (!finished) {
      write(sampler::snapshot);
    }
    return !finished;
  }

  /**
   * Writes the last profile, or a plain snapshot if that can't be taken.
   *
   * @return the files written
   */
  synchronized List<Path> finish(Supplier<Profile> last) {
    finished = true;
    if (!written.isEmpty() && !write(last)) {
      write(sampler::snapshot);
    }
    return written.values().stream().flatMap(Deque::stream).toList();
  }

  /** Returns whether there was a profile to write. */
  private boolean write(Supplier<Profile> snapshot) {
    Profile profile;
    try {
      profile = notes.addTo(snapshot.get());
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      notes.add("A profile could not be taken: " + e);
      return false;
    }
    if (profile.health().failed()) {
      notes.add("A snapshot failed, so the earlier out= files were kept.");
      return false;
    }
    Instant now = Instant.now();
    written.forEach((out, files) -> write(profile, out, out.at(now), files));
    return true;
  }

  private void write(Profile profile, FileTemplate out, Path file, Deque<Path> files) {
    try {
      Profiles.write(profile, file);
      if (!file.equals(files.peekLast())) {
        files.addLast(file);
      }
      while (files.size() > filesKept) {
        Files.deleteIfExists(files.removeFirst());
      }
    } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
      // Without the time in it, a failure that repeats is one note.
      notes.add("out=" + out.text() + " failed: " + e.toString().replace(file.toString(), "it"));
    }
  }
}
