package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;

/** One of the JVM's flags that has another value until this is closed, by any thread. */
public final class BorrowedFlag implements AutoCloseable {
  private final String name;
  private final String value;
  private final String before;

  // Guarded by this.
  private boolean returned;

  public BorrowedFlag(String name, String value) {
    this.name = name;
    this.value = value;
    before = Jvm.flag(name);
    Jvm.setFlag(name, value);
  }

  /** Puts the old value back, unless the host has set one of its own meanwhile. */
  @Override
  public synchronized void close() {
    if (!returned && Jvm.flag(name).equals(value)) {
      Jvm.setFlag(name, before);
    }
    returned = true;
  }
}
