package dev.statmem.sampler.intake;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries releases of resources to the aggregator. They are linked through their captures, so none
 * is ever lost and there are never more than there are captures.
 */
public final class Releases {
  private final AtomicReference<@Nullable Capture> newest = new AtomicReference<>();

  /** Marks a capture as released. The caller makes sure that it does so only once. */
  public void add(Capture capture) {
    // First, because the aggregator may take the release before the birth, and then looks here.
    capture.released = true;
    Capture next;
    do {
      next = newest.get();
      capture.nextReleased = next;
    } while (!newest.compareAndSet(next, capture));
  }

  public void drain(Consumer<Capture> handler) {
    Capture capture = newest.get() == null ? null : newest.getAndSet(null);
    while (capture != null) {
      Capture next = capture.nextReleased;
      capture.nextReleased = null;
      handler.accept(capture);
      capture = next;
    }
  }
}
