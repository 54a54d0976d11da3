package dev.statmem.examples;

import dev.statmem.Profile;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;

/**
 * Uses virtual sizes to find the code that takes connections from a pool and doesn't return them.
 */
public final class FindLostLeases {
  private FindLostLeases() {}

  public static void main(String[] args) {
    Profile profile;
    try (Sampler sampler = Statmem.start()) {
      sampler.setResourceIntervalBytes("connection", 0);
      for (int request = 0; request < 1_000; request++) {
        showCart();
        checkOut(/* cardDeclined= */ request % 100 == 0);
      }
      profile = sampler.snapshot();
    }
    for (Site site : profile.sites("connection")) {
      System.out.printf(
          "%.0f of %.0f connections not returned by %s%n",
          site.usage().liveObjects().value(),
          site.usage().allocatedObjects().value(),
          site.stack().get(1));
    }
  }

  /** The one line that a pool needs. Its lease would close this handle when it is returned. */
  private static Resource borrow() {
    return Statmem.acquire("connection", 1);
  }

  private static void showCart() {
    borrow().close();
  }

  private static void checkOut(boolean cardDeclined) {
    Resource connection = borrow();
    if (cardDeclined) {
      return;
    }
    connection.close();
  }
}
