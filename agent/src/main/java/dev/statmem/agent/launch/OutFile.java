package dev.statmem.agent.launch;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.Renames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The files of one {@code out=}. One thread at a time writes them. */
final class OutFile {
  /** Why a profile is written. */
  enum Occasion {
    PERIOD,
    /** The verdict has news, which must outlast the program's death. */
    NEWS,
    /** As that, with a copy that later writes leave alone. */
    FULL_HEAP,
    EXIT
  }

  /** A program that keeps crashing must not fill the disk, so the last of these is replaced. */
  private static final int MAX_EARLIER_RUNS = 20;

  final FileTemplate template;

  // Only files that this process wrote are ever deleted.
  private final Deque<Path> files = new ArrayDeque<>();
  private final Deque<Path> copies = new ArrayDeque<>();
  private final int filesKept;
  private @Nullable Path marker;

  OutFile(FileTemplate template, int filesKept) {
    this.template = template;
    this.filesKept = filesKept;
  }

  /**
   * Moves the files of an earlier run that died after a leak, or had a full heap, to the first free
   * one of {@code app.1.json}, {@code app.2.json}. Returns that, or null if there are none.
   */
  @Nullable Path keepEarlierRun() throws IOException {
    Path file = template.at(Instant.now());
    if (!Files.exists(markerOf(file)) && !Files.exists(copyOf(file))) {
      return null;
    }
    Path aside;
    int number = 0;
    do {
      aside = withInfix(file, String.valueOf(++number));
    } while (number < MAX_EARLIER_RUNS && (Files.exists(aside) || Files.exists(copyOf(aside))));
    Files.deleteIfExists(aside);
    Files.deleteIfExists(copyOf(aside));
    if (Files.exists(copyOf(file))) {
      Files.move(copyOf(file), copyOf(aside));
    }
    boolean kept = Files.isRegularFile(file);
    if (kept && Files.isSymbolicLink(file)) {
      Files.copy(file, aside);
    } else if (kept) {
      Files.move(file, aside);
    }
    Files.deleteIfExists(markerOf(file));
    return kept ? aside : null;
  }

  /** Returns the file that it has written, or the copy, or null if the occasion calls for none. */
  @Nullable Path write(Profile profile, Occasion occasion, Path file) throws IOException {
    // A pipe's reader takes one profile, which should be the last.
    boolean isPipe = Files.exists(file) && !Files.isRegularFile(file);
    if (isPipe && occasion == Occasion.NEWS) {
      return null;
    }
    Profiles.write(profile, file);
    add(files, file);
    boolean finished =
        occasion == Occasion.EXIT || (occasion == Occasion.NEWS && showsNoLeak(profile));
    if (marker != null && (finished || !marker.equals(markerOf(file)))) {
      Files.deleteIfExists(marker);
    }
    if (isPipe || occasion == Occasion.PERIOD || finished) {
      return file;
    }
    marker = markerOf(file);
    marker.toFile().createNewFile();
    if (occasion == Occasion.NEWS) {
      return file;
    }
    // The program may die at any moment, and half a file must not take the place of a whole one.
    Path copy = copyOf(file);
    Path draft = copy.resolveSibling("." + copy.getFileName() + ".tmp");
    Files.copy(file.toRealPath(), draft, REPLACE_EXISTING, COPY_ATTRIBUTES);
    Renames.replace(draft, copy);
    add(copies, copy);
    return copy;
  }

  private static boolean showsNoLeak(Profile profile) {
    Verdict.Kind kind = profile.verdict().kind();
    return kind == Verdict.Kind.STEADY || kind == Verdict.Kind.SHRINKING;
  }

  private void add(Deque<Path> written, Path file) throws IOException {
    if (!file.equals(written.peekLast())) {
      written.addLast(file);
    }
    while (written.size() > filesKept) {
      Files.deleteIfExists(written.removeFirst());
    }
  }

  /**
   * Is there from an early write until the exit or a clear verdict, so that the next run knows of a
   * death.
   */
  private static Path markerOf(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".unfinished");
  }

  private static Path copyOf(Path file) {
    return withInfix(file, "heap-full");
  }

  private static Path withInfix(Path file, String infix) {
    String name = String.valueOf(file.getFileName());
    return file.resolveSibling(name.replaceFirst("(?i)(\\.pb)?\\.[^.]*$", "." + infix + "$0"));
  }
}
