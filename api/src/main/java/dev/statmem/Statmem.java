package dev.statmem;

import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Backends;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Idle;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * Starts the sampler, and tells it about regions, resources and marks.
 *
 * <p>With no sampler running, everything but {@code start} does nothing, so the calls can stay in
 * shipped code. A sampler knows only of regions and resources opened after it started.
 *
 * <p>Under {@code -javaagent:statmem.jar} these calls reach the agent's sampler, from any copy of
 * this class in any class loader.
 */
public final class Statmem {
  private Statmem() {}

  /**
   * Starts sampling with {@link SamplerOptions#defaults()}. See {@link #start(SamplerOptions)}.
   *
   * @throws IllegalStateException if it can't start
   */
  public static Sampler start() {
    return start(SamplerOptions.defaults());
  }

  /**
   * Starts this JVM's one sampler. A failed start leaves nothing running.
   *
   * @throws IllegalStateException if one is running already, if {@code statmem-sampler} is missing
   *     or of another version, or if no engine can start here
   * @throws java.io.UncheckedIOException if the event log can't be created
   * @throws NullPointerException if the options are null
   * @throws IllegalArgumentException if the property {@code statmem.aim} is neither true nor false
   */
  public static Sampler start(SamplerOptions options) {
    Objects.requireNonNull(options, "options is null; pass SamplerOptions.defaults()");
    return Backends.start(options);
  }

  /** Returns the running sampler, whoever started it. */
  public static Optional<Sampler> current() {
    Backend backend = Backends.running();
    return backend == null ? Optional.empty() : backend.sampler();
  }

  /**
   * Opens a region on this thread, platform or virtual. Samples carry the names of all open
   * regions, each once.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public static Region region(String name) {
    Checks.name(name, "region name");
    Backend backend = Backends.running();
    return backend == null ? Idle.INSTANCE : backend.region(name);
  }

  /** Returns the regions open on this thread, to be entered on another. */
  public static RegionContext capture() {
    Backend backend = Backends.running();
    return backend == null ? Idle.INSTANCE : backend.capture();
  }

  /**
   * Wraps an executor so that each task runs in the regions open at its submission.
   *
   * @throws NullPointerException if the executor is null
   */
  public static Executor propagate(Executor executor) {
    Objects.requireNonNull(executor, "executor is null; pass the executor to wrap");
    return task -> executor.execute(PropagatingExecutorService.inCurrentRegions(task));
  }

  /**
   * Wraps a service so that each task runs in the regions open at its submission. Shutting down
   * either shuts down both.
   *
   * @throws NullPointerException if the executor is null
   */
  public static ExecutorService propagate(ExecutorService executor) {
    Objects.requireNonNull(executor, "executor is null; pass the executor to wrap");
    return new PropagatingExecutorService(executor);
  }

  /**
   * Counts {@code sizeBytes} of a resource as live until {@code owner} is collected or the handle
   * is closed. The handle does not keep the owner alive.
   *
   * @throws NullPointerException if the owner or the kind is null
   * @throws IllegalArgumentException if the kind is empty or the size negative
   */
  public static Resource track(Object owner, String kind, long sizeBytes) {
    Objects.requireNonNull(owner, "owner is null; use acquire() for a resource without an owner");
    Checks.name(kind, "resource kind");
    Checks.notNegative(sizeBytes, "sizeBytes");
    Backend backend = Backends.running();
    return backend == null ? Idle.INSTANCE : backend.track(owner, kind, sizeBytes);
  }

  /**
   * Counts {@code sizeBytes} of a resource as live until the handle is closed. A handle that is
   * lost stays live, under the stack that took it.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if the kind is empty or the size negative
   */
  public static Resource acquire(String kind, long sizeBytes) {
    Checks.name(kind, "resource kind");
    Checks.notNegative(sizeBytes, "sizeBytes");
    Backend backend = Backends.running();
    return backend == null ? Idle.INSTANCE : backend.acquire(kind, sizeBytes);
  }

  /**
   * Runs a full collection, waits for it, and adds a labelled point to the timeline. Call it after
   * each round of work that should leave nothing behind, then read {@link Profile#verdict()}.
   *
   * @throws NullPointerException if the label is null
   * @throws IllegalArgumentException if it is empty
   */
  public static void mark(String label) {
    Checks.name(label, "mark label");
    Backend backend = Backends.running();
    if (backend != null) {
      backend.mark(label);
    }
  }
}
