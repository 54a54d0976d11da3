package dev.statmem.internal.model;

/** The counters in a profile's health. Their keys are part of the JSON format. */
public enum Counter {
  FOLLOWED_SAMPLES("followedSamples", false),
  LIVE_SAMPLES("liveSamples", false),
  DEAD_SAMPLES("deadSamples", false),
  ABANDONED_SAMPLES("abandonedSamples", true),
  LOST_SAMPLES("lostSamples", true),
  LOST_EXACT_SAMPLES("lostExactSamples", true),
  OVERFLOW_SAMPLES("overflowSamples", true),
  EVICTED_SITES("evictedSites", true),
  TRUNCATED_STACKS("truncatedStacks", true),
  REGION_MISUSES("regionMisuses", true),
  REGION_OVERFLOWS("regionOverflows", true),
  /** Handed on without their regions, since too many were waiting. */
  UNFOLLOWED_TASKS("unfollowedTasks", true),
  KIND_OVERFLOWS("kindOverflows", true),
  LISTENER_MISSES("listenerMisses", true),
  LISTENER_FAILURES("listenerFailures", true),
  SKIPPED_CLONES("skippedClones", true),
  UNWOVEN_CLASSES("unwovenClasses", true),
  UNWOVEN_METHODS("unwovenMethods", true),
  FAILURES("failures", true),
  /** Of the snapshots that a profile is made from. */
  FAILED_SNAPSHOTS("failedSnapshots", true),
  /** Of the event logs that a profile is made from. */
  TRUNCATED_LOGS("truncatedLogs", true),
  COLLECTIONS("collections", false),
  WATCH_ROUNDS("watchRounds", false),
  /** Of the watch's rounds, its verdicts and its searches. */
  WATCH_CPU_MILLIS("watchCpuMillis", false),
  /** Holder searches that ran in a copy of the process. */
  FORKED_SEARCHES("forkedSearches", false),
  /** 1 in a profile that has the result of a holder search, even an empty one. */
  HOLDERS_SEARCHED("holdersSearched", false),
  ENGINE_EVENTS("engineEvents", false),
  RECOGNISED_SAMPLES("recognisedSamples", false),
  /** Known stacks that the JVM has walked too, with the same result. */
  COMPARED_STACKS("comparedStacks", false),
  AIMED_SAMPLES("aimedSamples", false),
  LATE_SAMPLES("lateSamples", false);

  private final String key;
  private final boolean loss;

  Counter(String key, boolean loss) {
    this.key = key;
    this.loss = loss;
  }

  public String key() {
    return key;
  }

  /** Returns whether a count above 0 means that detail was lost, which reports should show. */
  public boolean isLoss() {
    return loss;
  }
}
