package dev.statmem.jmh.soak;

import java.util.ArrayList;
import java.util.List;

/** Loaded again and again. It is public because it is called from another class loader. */
public final class Guest implements Runnable {
  /** Makes each copy of the class heavy, so that a few pinned loaders show. */
  private static final List<Object> KEPT = new ArrayList<>(List.of(new byte[64 << 10]));

  @Override
  public void run() {
    for (int i = 0; i < 10; i++) {
      KEPT.add(new Guest());
    }
  }
}
