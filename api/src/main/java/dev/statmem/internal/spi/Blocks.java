package dev.statmem.internal.spi;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes virtual sizes for woven code, which has no place to keep a handle. A block is known again
 * by its address or by its buffer. One that is not picked allocates nothing.
 */
public interface Blocks {
  Blocks NONE = new Blocks() {};

  /**
   * Counts memory until it is freed or its owner is collected. What had that address before ends.
   *
   * @param address 0 if only the owner ends it
   */
  default void take(String kind, long address, long sizeBytes, @Nullable Object owner) {}

  /** Ends the block at an address, if one was picked there. It must come before the real free. */
  default void free(long address) {}

  /** Returns what ends the block that is now at an address, even once another has that address. */
  default @Nullable AutoCloseable find(long address) {
    return null;
  }

  /**
   * Counts a buffer's memory until it is released. What that buffer had before ends.
   *
   * @param keeperOf asked only if the buffer is picked. It returns null if the buffer doesn't
   *     count, or else the object whose collection frees its memory.
   */
  default void takeBuffer(
      String kind, Object buffer, long sizeBytes, Function<Object, @Nullable Object> keeperOf) {}

  default void releaseBuffer(Object buffer) {}

  /** Counts the metaspace of a class that has just been defined, until it is unloaded. */
  default void takeClass(Class<?> type, int fileBytes) {}

  /**
   * Counts a thread that has just been started, until {@link #releaseBuffer} is given it.
   *
   * @param stackBytes 0 for the usual size
   */
  default void takeThread(Thread thread, long stackBytes) {}

  /** Notes that the JDK is about to refuse direct memory with this error. */
  default void refused(Throwable error, long sizeBytes) {}
}
