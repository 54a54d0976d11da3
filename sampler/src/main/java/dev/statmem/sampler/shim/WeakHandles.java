package dev.statmem.sampler.shim;

import org.jspecify.annotations.Nullable;

/**
 * JNI's weak references. {@link Shim#load()} must have succeeded, and a handle must not be used
 * once it is deleted.
 *
 * <p>Every collection that frees an object clears its handle. A {@code WeakReference} is itself on
 * the heap, and keeps a dead object for as long as the two are in different generations.
 */
public final class WeakHandles {
  private WeakHandles() {}

  /** Returns a handle, which is never 0. */
  public static native long create(Object object);

  public static native boolean isCleared(long handle);

  public static native @Nullable Object resolve(long handle);

  /** Returns a number that changes when the object moves. Only under G1, Parallel and Serial. */
  public static native long place(long handle);

  public static native void delete(long handle);
}
