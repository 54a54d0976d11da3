package dev.statmem.sampler.jvm;

import org.jspecify.annotations.Nullable;

/** Questions about a thread that run none of the program's code, so callbacks may ask them. */
public final class Threads {
  private static final Module JAVA_BASE = Thread.class.getModule();
  private static final @Nullable Class<?> VIRTUAL =
      Class.forName(JAVA_BASE, "java.lang.VirtualThread");
  private static final @Nullable Class<?> CARRIER =
      Class.forName(JAVA_BASE, "jdk.internal.misc.CarrierThread");

  private Threads() {}

  public static boolean isVirtual(Thread thread) {
    return thread.getClass() == VIRTUAL;
  }

  public static boolean isCarrier(Thread thread) {
    return thread.getClass() == CARRIER;
  }

  public static boolean isVirtualOrCarrier(Thread thread) {
    return isVirtual(thread) || isCarrier(thread);
  }

  /** Returns a stable hash: the thread's id, unless its class could have overridden that. */
  public static int hash(Thread thread) {
    return thread.getClass().getModule() == JAVA_BASE
        ? (int) thread.getId()
        : System.identityHashCode(thread);
  }
}
