package dev.statmem.sampler.shim;

/** What only JVMTI knows of the garbage collector. {@link Shim#load()} must have succeeded. */
public final class GcEvents {
  private GcEvents() {}

  /** Starts counting, and returns what {@link #stop} takes, or 0 if the JVM refuses. */
  public static native long start();

  public static native void stop(long handle);

  /** Returns how many pauses the collector has made, those of its concurrent cycles included. */
  public static native long pauses();

  /**
   * Returns the {@link System#nanoTime} at the end of the first pause since the last call, or 0.
   */
  public static native long takeFirstPauseNanos();

  /** Returns the same for the latest pause of all. */
  public static native long lastPauseNanos();

  /** Returns how many {@code OutOfMemoryError}s the heap has caused. */
  public static native long heapErrors();

  /** Asks for a collection of the whole heap, in a way that no flag disables but Shenandoah's. */
  public static native void collect();
}
