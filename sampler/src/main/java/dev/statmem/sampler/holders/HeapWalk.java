package dev.statmem.sampler.holders;

import dev.statmem.sampler.shim.Shim;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One walk of the heap by the shim, in a JVMTI environment of its own. One thread owns it, and
 * calls {@link #start}, {@link #nodeOf}, {@link #run} and {@link #graph} in that order.
 */
final class HeapWalk implements AutoCloseable {
  /** Why a walk ended. The shim knows the ordinals. */
  enum Ending {
    COMPLETE,
    OUT_OF_TIME,
    OUT_OF_MEMORY
  }

  private final long handle;

  HeapWalk(long maxNativeBytes) {
    Shim.load();
    handle = create(maxNativeBytes);
  }

  Class<?>[] loadedClasses() {
    return loadedClasses(handle);
  }

  /** Returns the platform threads. */
  Thread[] threads() {
    return threads(handle);
  }

  /** Returns how many frames the platform threads have. It stops each in turn, briefly. */
  long frameCount() {
    long frames = 0;
    for (Thread thread : threads()) {
      frames += frameCount(handle, thread);
    }
    return frames;
  }

  /**
   * Gives each class its node, and returns false if the budget is too small for that.
   *
   * @param crowd how many instances of a class get a node each, before the rest are merged
   */
  @SuppressWarnings("EnumOrdinal")
  boolean start(HeapTypes types, int crowd) {
    if (!reserve(handle, types.count(), crowd)) {
      return false;
    }
    for (int type = 1; type <= types.count(); type++) {
      if (nodeOf(types.classOf(type)) != type) {
        return false;
      }
      describe(
          handle,
          type,
          types.kind(type).ordinal(),
          Object[].class.isAssignableFrom(types.classOf(type)),
          types.isUnloadable(type),
          types.referenceField(type, "referent"),
          types.referenceField(type, "discovered"));
    }
    return true;
  }

  /** Gives an object a node of its own and returns it, or 0 if the budget is spent. */
  int nodeOf(Object object) {
    return tag(handle, object);
  }

  /**
   * Stops the world and records the graph.
   *
   * @param starts threads and classes, of which the last is walked first; or null for the JVM's
   *     roots
   */
  Ending run(Object @Nullable [] starts, long pauseNanos, boolean followSoft) {
    return Ending.values()[follow(handle, starts, pauseNanos, followSoft)];
  }

  long referenceCount() {
    return referenceCount(handle);
  }

  /** Returns whether objects were merged into groups, which hides some of their holders. */
  boolean grouped() {
    return grouped(handle);
  }

  /** Returns a view of native memory, which must not be used after {@link #close}. */
  HeapGraph graph() {
    return new HeapGraph(nodes(handle), edges(handle));
  }

  /** Returns the class whose method has a local root, or null if the JVM no longer knows it. */
  @Nullable Class<?> methodOwner(int localLabel) {
    return methodOwner(handle, HeapGraph.FIRST_LOCAL - localLabel);
  }

  @Nullable String methodName(int localLabel) {
    return methodName(handle, HeapGraph.FIRST_LOCAL - localLabel);
  }

  /**
   * Returns the fields that a class declares, in order; none if it is not linked yet. Reflection
   * would load the fields' types, and hides some fields.
   */
  List<String> fieldNames(Class<?> type) {
    String[] names = fieldNames(handle, type);
    return names == null ? List.of() : List.of(names);
  }

  @Override
  public void close() {
    dispose(handle);
  }

  private static native long create(long maxBytes);

  private static native Class<?>[] loadedClasses(long handle);

  private static native Thread[] threads(long handle);

  private static native int frameCount(long handle, Thread thread);

  private static native boolean reserve(long handle, int classCount, int crowd);

  private static native int tag(long handle, Object object);

  private static native void describe(
      long handle,
      int type,
      int kind,
      boolean array,
      boolean unloadable,
      int referent,
      int discovered);

  private static native int follow(
      long handle, Object @Nullable [] starts, long pauseNanos, boolean followSoft);

  private static native long referenceCount(long handle);

  private static native boolean grouped(long handle);

  private static native ByteBuffer nodes(long handle);

  private static native ByteBuffer edges(long handle);

  private static native @Nullable Class<?> methodOwner(long handle, int index);

  private static native @Nullable String methodName(long handle, int index);

  private static native String @Nullable [] fieldNames(long handle, Class<?> type);

  private static native void dispose(long handle);
}
