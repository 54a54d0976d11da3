package dev.statmem.sampler.engine.bytecode;

/**
 * Stands in for {@code jdk.internal.misc.Unsafe} while the templates compile. Their copies in
 * {@code java.lang} call the real one, which unlike a {@code VarHandle} links without allocating.
 */
abstract class JdkUnsafe {
  @SuppressWarnings("DoNotCallSuggester") // Calls are redirected before they run.
  static JdkUnsafe getUnsafe() {
    throw new UnsupportedOperationException("A template runs only as its copy in java.lang.");
  }

  abstract long objectFieldOffset(Class<?> type, String field);

  abstract long getLong(Object holder, long offset);

  abstract boolean compareAndSetLong(Object holder, long offset, long expected, long value);
}
