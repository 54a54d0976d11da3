package dev.statmem.sampler.shim;

import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Changes classes through JVMTI, in {@code class_files.c}, which needs no agent and no attach.
 * {@link Shim#load()} must have succeeded.
 */
public final class ClassFiles {
  // Written by one thread at a time; read by any thread that loads a class.
  private static volatile @Nullable Function<byte[], byte @Nullable []> weaver;

  private ClassFiles() {}

  /**
   * Passes the named classes through a weaver, whether they are loaded already or later. Null
   * undoes that. The names have slashes, and are the same in each call.
   *
   * @throws IllegalStateException if the JVM refuses
   */
  public static void weaveWith(
      @Nullable Function<byte[], byte @Nullable []> next, Set<String> names) {
    weaver = next;
    int error = apply(";" + String.join(";", names) + ";", next != null);
    if (error != 0) {
      throw new IllegalStateException("JVMTI error " + error);
    }
  }

  /** Defines a class in the boot loader. */
  public static native Class<?> define(byte[] classFile);

  private static native int apply(String names, boolean on);

  /** Called by the shim. Null leaves the class as it is. */
  static byte @Nullable [] weave(byte[] classFile) {
    Function<byte[], byte @Nullable []> current = weaver;
    return current == null ? null : current.apply(classFile);
  }
}
