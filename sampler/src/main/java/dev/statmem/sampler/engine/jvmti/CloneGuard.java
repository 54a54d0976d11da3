package dev.statmem.sampler.engine.jvmti;

import java.util.Optional;
import java.util.function.Predicate;

/** Makes JVMTI's event safe under generational ZGC, with {@code clones.c}. */
final class CloneGuard implements Predicate<Object> {
  // The shim reads it.
  @SuppressWarnings("UnusedVariable")
  private final boolean on;

  private CloneGuard(boolean on) {
    this.on = on;
  }

  /** Binds {@code Object.clone} to the shim's wrapper or back, and returns whether that worked. */
  static boolean set(boolean on) {
    // The JVM prints a line on the program's standard output, unless the JDK's code is the caller.
    return Optional.of(on).filter(new CloneGuard(on)).isPresent();
  }

  /** Native itself, and without a bridge, so that no frame of ours comes between. */
  @Override
  public native boolean test(Object unused);
}
