package dev.statmem;

/** The regions that were open on a thread. Not for users to implement: it may gain methods. */
public interface RegionContext {
  /**
   * Puts this thread in exactly the captured regions, until the result is closed. Any number of
   * threads may enter, any number of times.
   */
  Region enter();
}
