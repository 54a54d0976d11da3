package dev.statmem.agent;

import dev.statmem.Profile;
import dev.statmem.internal.HealthData;
import dev.statmem.internal.Model;
import dev.statmem.internal.ProfileData;
import java.util.LinkedHashSet;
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
    ProfileData data = Model.get().data(profile);
    HealthData health = data.health();
    for (String note : notes) {
      health = health.withNote(note);
    }
    return Model.get().profile(data.withHealth(health));
  }
}
