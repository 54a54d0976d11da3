package dev.statmem.sampler.shim;

import dev.statmem.sampler.jvm.Jvm;

/** The shim's hooks in other libraries' calls of {@code malloc}. They are the whole process's. */
public final class Mallocs {
  // The words of a change, as in malloc_blocks.c.
  public static final int ID = 0;
  public static final int CHANGES = 1;
  public static final int SIZE = 2;
  public static final int INTERVAL = 3;
  public static final int STACK = 4;
  public static final int LIBRARY = 5;
  public static final int PATH = 6;
  public static final int WORDS = 7;

  public static final int TAKEN = 1;
  public static final int FREED = 2;

  /** The size is the estimate for all blocks that found no room. */
  public static final int LOST = 4;

  public static final int STACK_FRAMES = 128;
  public static final int NO_STACK = 0;
  public static final int UNKEPT_STACK = -1;

  // Written under the class's lock.
  private static volatile boolean on;

  private Mallocs() {}

  /**
   * Begins to pick blocks. It needs a platform thread.
   *
   * @throws IllegalStateException with the cause, if that can't be done here
   */
  public static synchronized void start(long intervalBytes) {
    String system = System.getProperty("os.name", "");
    if (!system.equals("Linux")) {
      throw new IllegalStateException(
          "malloc is followed only on Linux, and this is " + system + ".");
    }
    try {
      Shim.load();
    } catch (RuntimeException | LinkageError e) {
      throw new IllegalStateException("malloc can't be followed: " + e.getMessage(), e);
    }
    if (!on && !install(Thread.currentThread(), Jvm.isSet("CheckJNICalls"))) {
      throw new IllegalStateException("malloc can be followed only in HotSpot.");
    }
    on = true;
    setInterval(intervalBytes);
  }

  /** Gives each library its own functions back. */
  public static synchronized void stop() {
    if (on) {
      on = false;
      uninstall();
    }
  }

  public static boolean isOn() {
    return on;
  }

  /** Hooks the libraries that native code has loaded since. It may wait for the system's loader. */
  public static synchronized void catchUp() {
    if (on) {
      scan();
    }
  }

  private static native boolean install(Thread current, boolean checksJni);

  private static native void uninstall();

  private static native void scan();

  /** Takes -1 to pick nothing. */
  public static native void setInterval(long bytes);

  /** Moves changes into the array, and returns the words used. A block's id is then free again. */
  public static native int drain(long[] into);

  /** Returns a stack as {@code frame_text.h} writes it. */
  public static native String stack(int id);

  /** Returns the name of a library's file, which is empty for code that lies in none. */
  public static native byte[] library(int id);
}
