package dev.statmem.sampler.host.gc;

/** What came of a request for a collection. */
public enum Forced {
  NOTHING,
  /** It ran, but may have left the references of dead objects uncleared. */
  UNTRUSTED,
  WHOLE_HEAP
}
