package dev.statmem.agent;

import dev.statmem.Profile;
import dev.statmem.internal.spi.Model;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What went wrong after the start. Each note is printed once, and goes into the files written. */
final class Notes {
  private static final int MAX_NOTES = 20;

  // Guarded by this.
  private final Set<String> notes = new LinkedHashSet<>();

  void add(String note) {
    String kept;
    synchronized (this) {
      kept = notes.size() < MAX_NOTES ? note : "The agent has further problems, not shown.";
      if (!notes.add(kept)) {
        return;
      }
    }
    // Outside the lock: the program's System.err may take locks of its own, and load classes.
    Warnings.print(kept);
  }

  synchronized Profile addTo(Profile profile) {
    return Model.get().withNotes(profile, List.copyOf(notes));
  }
}
