package dev.statmem.jcstress;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lines two actors up, where the faster would else run ahead. It never waits long for the other.
 */
public final class Meeting {
  private static final int MAX_WAIT_SPINS = 200;

  private final AtomicInteger arrivals = new AtomicInteger();

  public void attend() {
    arrivals.incrementAndGet();
    for (int spin = 0; spin < MAX_WAIT_SPINS && arrivals.get() < 2; spin++) {
      Thread.onSpinWait();
    }
  }
}
