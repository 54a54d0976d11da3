package dev.statmem.internal.spi;

import dev.statmem.Profile;

/** Hears from the leak watch, on its thread, when an earlier profile is out of date. */
public interface VerdictListener {
  /**
   * A leak has been found, has doubled or has turned out to be none.
   *
   * @param confirmed whether it is a leak that has lasted, and is no part of the program's start
   * @return false to be told again at the next look
   */
  boolean onNews(Profile profile, boolean confirmed, boolean nearlyFull);
}
