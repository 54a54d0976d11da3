package dev.statmem.agent;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.Renames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Writes the {@code out=} files. A write that fails is noted, and the others go on. */
final class OutFiles {
  private interface Saving {
    void run() throws IOException;
  }

  private final Sampler sampler;
  private final int filesKept;
  private final Notes notes;

  // All guarded by this. Only files that this process wrote are ever deleted.
  private final Map<FileTemplate, Deque<Path>> written = new LinkedHashMap<>();
  private final Map<FileTemplate, Deque<Path>> copies = new HashMap<>();
  private boolean finished;

  OutFiles(Sampler sampler, List<FileTemplate> outs, int filesKept, Notes notes) {
    this.sampler = sampler;
    this.filesKept = filesKept;
    this.notes = notes;
    for (FileTemplate out : outs) {
      written.put(out, new ArrayDeque<>());
    }
  }

  synchronized boolean hasAny() {
    return !written.isEmpty();
  }

  /** Writes a snapshot a period after the last write ended, for as long as the JVM runs. */
  void writeEvery(Duration period) {
    Ticker.start("statmem-writer", period, this::writeUnlessFinished);
  }

  /**
   * Writes the profile of a heap that is nearly full, and a copy of each file that later writes
   * leave alone.
   *
   * @return the copies
   */
  synchronized List<Path> writeAndKeep(Profile profile) {
    if (finished || !isWhole(profile)) {
      return List.of();
    }
    List<Path> kept = new ArrayList<>();
    Profile noted = notes.addTo(profile);
    Instant now = Instant.now();
    written.forEach(
        (out, files) -> {
          Path file = out.at(now);
          Path copy = FileTemplate.copyOf(file);
          if (save(out, file, files, () -> Profiles.write(noted, file))) {
            Deque<Path> earlier = copies.computeIfAbsent(out, unused -> new ArrayDeque<>());
            if (Files.isRegularFile(file) && save(out, copy, earlier, () -> copy(file, copy))) {
              kept.add(copy);
            }
          }
        });
    return kept;
  }

  /** The program may die at any moment, and half a file must not take the place of a whole one. */
  private static void copy(Path file, Path copy) throws IOException {
    Path draft = copy.resolveSibling("." + copy.getFileName() + ".tmp");
    Files.copy(file.toRealPath(), draft, REPLACE_EXISTING, COPY_ATTRIBUTES);
    Renames.replace(draft, copy);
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
    if (!write(last)) {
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
    if (!isWhole(profile)) {
      return false;
    }
    Instant now = Instant.now();
    written.forEach(
        (out, files) -> save(out, out.at(now), files, () -> Profiles.write(profile, out.at(now))));
    return true;
  }

  private boolean isWhole(Profile profile) {
    if (profile.health().failed()) {
      notes.add("A snapshot failed, so the earlier out= files were kept.");
    }
    return !profile.health().failed();
  }

  /** Makes a file, and deletes the oldest of its kind. Returns whether that worked. */
  private boolean save(FileTemplate out, Path file, Deque<Path> files, Saving saving) {
    try {
      saving.run();
      if (!file.equals(files.peekLast())) {
        files.addLast(file);
      }
      while (files.size() > filesKept) {
        Files.deleteIfExists(files.removeFirst());
      }
      return true;
    } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
      // Without the time in it, a failure that repeats is one note.
      notes.add("out=" + out.text() + " failed: " + e.toString().replace(file.toString(), "it"));
      return false;
    }
  }
}
