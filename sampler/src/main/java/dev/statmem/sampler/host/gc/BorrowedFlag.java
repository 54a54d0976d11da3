package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One of the JVM's flags that has another value until this is closed, by any thread. */
public final class BorrowedFlag implements AutoCloseable {
  /** Those not yet given back, by name. That takes some heap, and so can fail for a while. */
  private static final Map<String, BorrowedFlag> OWED = new ConcurrentHashMap<>();

  private final String name;
  private final String value;
  private final String before;

  // Both written under the lock of this.
  private volatile boolean due;
  private boolean returned;

  public BorrowedFlag(String name, String value) {
    returnOverdue();
    this.name = name;
    this.value = value;
    before = Jvm.flag(name);
    OWED.put(name, this);
    Jvm.setFlag(name, value);
  }

  /** Tries again to give back the flags whose {@link #close} has failed. */
  public static void returnOverdue() {
    if (!OWED.isEmpty()) {
      OWED.values().stream().filter(flag -> flag.due).forEach(BorrowedFlag::close);
    }
  }

  /** Puts the old value back, unless the host has set one of its own meanwhile. */
  @Override
  public synchronized void close() {
    due = true;
    if (!returned && Jvm.flag(name).equals(value)) {
      Jvm.setFlag(name, before);
    }
    returned = true;
    OWED.remove(name, this);
  }
}
