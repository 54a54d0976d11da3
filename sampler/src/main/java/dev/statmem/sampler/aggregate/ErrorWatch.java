package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.sampler.intake.resource.Resources;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.shim.Shortages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the {@code OutOfMemoryError} that began the latest run of them. */
public final class ErrorWatch {
  /** Errors of one sort that follow each other within this have one cause. */
  private static final long QUIET_NANOS = 10_000_000_000L;

  private static final int MAX_MESSAGE = 120;

  private final Resources resources;

  // Written by the aggregator; read by anyone.
  private volatile @Nullable OutOfMemory latest;

  // This belongs to the aggregator.
  private long lastNanos;

  public ErrorWatch(Resources resources) {
    this.resources = resources;
    for (int slot = 0; Shim.isLoaded() && slot < Shortages.SLOTS; slot++) {
      Shortages.clear(slot); // It may be an earlier run's.
    }
  }

  public @Nullable OutOfMemory latest() {
    return latest;
  }

  /** Loads what {@link #look} needs, while there is metaspace for that. */
  static void rehearse() {
    OutOfMemory unused = parse("Metaspace\n0\n0\nLa/B;\tc\tB.java\t1\n", 0);
  }

  void look(long timeNanos) {
    for (int slot = 0; Shim.isLoaded() && slot < Shortages.SLOTS; slot++) {
      String text = Shortages.peek(slot);
      if (text != null) {
        note(parse(text, timeNanos));
        Shortages.clear(slot);
      }
    }
    Resources.Refusal refusal = resources.takeRefusal();
    if (refusal != null) {
      List<Frame> stack = SiteKeys.name(refusal.error().getStackTrace());
      note(new OutOfMemory("Direct buffer memory", false, refusal.sizeBytes(), stack, timeNanos));
    }
  }

  private static OutOfMemory parse(String text, long timeNanos) {
    String[] lines = text.split("\n", 4);
    // The JVM goes on with guesses, or with figures that differ each time.
    String message = lines[0].split(":", 2)[0];
    return new OutOfMemory(
        message.substring(0, Math.min(message.length(), MAX_MESSAGE)),
        lines[1].equals("1"),
        Long.parseLong(lines[2]),
        FrameText.read(lines[3]),
        timeNanos);
  }

  /** A thread of the JDK's, such as that which tells us of collections, may run out first. */
  private static boolean isBystander(OutOfMemory error) {
    for (Frame frame : error.stack()) {
      String name = frame.className();
      if (!name.startsWith("java.")
          && !name.startsWith("javax.")
          && !name.startsWith("jdk.")
          && !name.startsWith("sun.")
          && !name.startsWith("com.sun.")) {
        return false;
      }
    }
    return true;
  }

  private void note(OutOfMemory error) {
    for (Frame frame : error.stack()) {
      if (FrameNames.isOwn(frame.className())) {
        return; // The program's own will follow, if it matters.
      }
    }
    OutOfMemory known = latest;
    if (known == null
        || !known.message().equals(error.message())
        || error.timeNanos() - lastNanos > QUIET_NANOS
        || (isBystander(known) && !isBystander(error))) {
      latest = error;
    }
    lastNanos = error.timeNanos();
  }
}
