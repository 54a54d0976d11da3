package dev.statmem.sampler.shim;

import org.jspecify.annotations.Nullable;

/** Reads the JVM's raw record of a stack. {@link Shim#load()} must have succeeded. */
public final class Backtraces {
  private Backtraces() {}

  /** Returns the private {@code backtrace} field, or null if this JVM has none. */
  public static native @Nullable Object read(Throwable throwable);
}
