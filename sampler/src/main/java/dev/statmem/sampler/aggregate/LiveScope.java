package dev.statmem.sampler.aggregate;

/** Which of the followed objects count as live. A resource without an owner always does. */
public enum LiveScope {
  /** Every one that the collections so far have not cleared. */
  NOT_YET_COLLECTED,
  /** Those that have outlived a collection of any kind. */
  AS_OF_LAST_COLLECTION,
  /** Those that were born before the collection that was just forced, and outlived it. */
  AFTER_FORCED_COLLECTION
}
