package dev.statmem.sampler.shim;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import org.jspecify.annotations.Nullable;

/** The {@code OutOfMemoryError}s that {@link GcEvents} has seen, and metaspace for after one. */
public final class Shortages {
  /** How many errors the shim keeps until they are cleared. */
  public static final int SLOTS = 4;

  /** Several times what all of Statmem's classes take. */
  private static final long LOAN_BYTES = 24 << 20;

  private static final @Nullable MemoryPoolMXBean METASPACE = findMetaspace();
  private static final long OWN_LIMIT_BYTES = metaspace().getMax();

  // Guarded by the class's lock.
  private static int borrowers;
  private static boolean allowed;
  private static long limitBytes = OWN_LIMIT_BYTES;
  private static long lentLimitBytes = OWN_LIMIT_BYTES + LOAN_BYTES;

  private Shortages() {}

  private static @Nullable MemoryPoolMXBean findMetaspace() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Metaspace")) {
        return pool;
      }
    }
    return null;
  }

  public static MemoryUsage metaspace() {
    return METASPACE == null ? new MemoryUsage(0, 0, 0, -1) : METASPACE.getUsage();
  }

  /** Returns the limit that the user has set, or 0. */
  public static long metaspaceLimitBytes() {
    return Math.max(0, OWN_LIMIT_BYTES);
  }

  /**
   * Raises a limit of metaspace that is near, until {@link #returnMetaspace}. Telling of a leak of
   * classes needs classes, and one that failed to load might stay broken for the program too.
   */
  public static synchronized void borrowMetaspace() {
    borrowers++;
    if (allowed && metaspace().getCommitted() > OWN_LIMIT_BYTES - LOAN_BYTES) {
      setLimit(lentLimitBytes);
    }
  }

  /** For the exit: a program that leaks classes fast may have used up the earlier loans itself. */
  public static synchronized void borrowMetaspaceAnew() {
    lentLimitBytes = Math.max(OWN_LIMIT_BYTES, metaspace().getCommitted()) + LOAN_BYTES;
    borrowMetaspace();
  }

  /** What has been taken meanwhile stays, since the JVM can't have a limit below that. */
  public static synchronized void returnMetaspace() {
    if (--borrowers == 0 && allowed) {
      setLimit(Math.max(OWN_LIMIT_BYTES, metaspace().getCommitted()));
    }
  }

  /** Only whoever has made {@link MemoryUsage} accept more than the limit may call this. */
  public static synchronized void allowLoans() {
    allowed = OWN_LIMIT_BYTES > 0 && Shim.isLoaded();
  }

  private static void setLimit(long bytes) {
    setMetaspaceLimit(limitBytes, bytes);
    limitBytes = bytes;
  }

  /**
   * Returns a slot's first error since {@link #clear}, or null. Its lines are the message, 1 if it
   * is the heap's, the size or 0, and the frames as {@code frame_text.h} writes them.
   */
  public static native @Nullable String peek(int slot);

  public static native void clear(int slot);

  /** It writes nothing unless the flag has the expected value. */
  private static native void setMetaspaceLimit(long expectedBytes, long bytes);
}
