package dev.statmem.agent.launch;

import dev.statmem.Profile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** What went wrong after the start. Each note is told once, and goes into the files written. */
public final class Notes {
  private static final int MAX_NOTES = 20;

  private final Consumer<String> listener;

  // Guarded by this.
  private final Set<String> notes = new LinkedHashSet<>();

  public Notes(Consumer<String> listener) {
    this.listener = listener;
  }

  public void add(String note) {
    String kept;
    synchronized (this) {
      kept = notes.size() < MAX_NOTES ? note : "The agent has further problems, not shown.";
      if (!notes.add(kept)) {
        return;
      }
    }
    // Outside the lock: the program's System.err may take locks of its own, and load classes.
    listener.accept(kept);
  }

  public synchronized Profile addTo(Profile profile) {
    return profile.withNotes(List.copyOf(notes));
  }
}
