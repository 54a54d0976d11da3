package dev.statmem.sampler.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first stack trace of each kind of failure, as text, since a {@code Throwable} would pin
 * the classes on its stack. A kind is a class of failure and the line that threw it. Any thread may
 * call any method, and none takes a lock.
 */
public final class FirstFailures {
  private static final int MAX_KINDS = 32;
  private static final int MAX_MESSAGE_CHARS = 300;
  private static final int MAX_FRAMES = 12;
  private static final int MAX_CAUSES = 3;

  private record Kind(String key, String note) {}

  private final AtomicReference<List<Kind>> kinds = new AtomicReference<>(List.of());

  // Set once, before sampling begins.
  private volatile @Nullable Consumer<Throwable> relay;

  // Left by a callback or at the stack's end, where no class may be loaded. A race loses one trace.
  volatile @Nullable Throwable fromCallback;

  /** Passes the first of each kind on. The relay must not wait, and runs on any thread. */
  public void relayTo(Consumer<Throwable> next) {
    relay = next;
  }

  /**
   * Keeps a failure if it is the first of its kind. This calls its methods, which may be the
   * program's.
   */
  void add(String where, Throwable failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    String key = failure.getClass().getName() + (frames.length == 0 ? "" : frames[0]);
    List<Kind> known;
    List<Kind> more;
    do {
      known = known();
      if (known.size() >= MAX_KINDS || known.stream().anyMatch(kind -> kind.key.equals(key))) {
        return;
      }
      more = new ArrayList<>(known);
      more.add(new Kind(key, "A failure " + where + " was contained: " + describe(failure)));
    } while (!kinds.compareAndSet(known, more));
    Consumer<Throwable> next = relay;
    if (next != null) {
      next.accept(failure);
    }
  }

  /** Takes in what a callback has left. */
  public void collect() {
    Throwable failure = fromCallback;
    if (failure != null) {
      fromCallback = null;
      add("while taking a sample", failure);
    }
  }

  public List<String> notes() {
    collect();
    List<String> notes = new ArrayList<>();
    for (Kind kind : known()) {
      notes.add(kind.note);
    }
    return notes;
  }

  private List<Kind> known() {
    return Objects.requireNonNull(kinds.get());
  }

  private static String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth <= MAX_CAUSES; depth++, cause = cause.getCause()) {
      String head = String.valueOf(cause);
      text.append(depth == 0 ? "" : "; caused by ")
          .append(head, 0, Math.min(head.length(), MAX_MESSAGE_CHARS));
      StackTraceElement[] frames = cause.getStackTrace();
      for (int i = 0; i < Math.min(frames.length, MAX_FRAMES); i++) {
        text.append(", at ").append(frames[i]);
      }
      text.append(frames.length > MAX_FRAMES ? ", ..." : "");
    }
    return text.append('.').toString();
  }
}
