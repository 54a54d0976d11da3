package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** One of the JVM's flags that has another value until this is closed, by any thread. */
public final class BorrowedFlag implements AutoCloseable {
  /**
   * Those not yet given back, the newest first. That takes some heap, and so can fail for a while.
   */
  private static final Deque<BorrowedFlag> OWED = new ConcurrentLinkedDeque<>();

  private final String name;
  private final String value;
  private final String before;

  private volatile boolean due;

  // Guarded by this.
  private boolean returned;

  public BorrowedFlag(String name, String value) {
    returnOverdue();
    this.name = name;
    this.value = value;
    before = Jvm.flag(name);
    OWED.addFirst(this);
    Jvm.setFlag(name, value);
  }

  /** Tries again to give back the flags whose {@link #close} has failed. */
  public static void returnOverdue() {
    for (BorrowedFlag flag : OWED) {
      if (flag.due) {
        flag.giveBack();
      }
    }
  }

  /** Puts the old value back, unless the host has set one of its own meanwhile. */
  @Override
  public void close() {
    due = true;
    // One flag may be borrowed twice, and the later loan must end first.
    returnOverdue();
  }

  private synchronized void giveBack() {
    if (!returned && Jvm.flag(name).equals(value)) {
      Jvm.setFlag(name, before);
    }
    returned = true;
    OWED.remove(this);
  }
}
