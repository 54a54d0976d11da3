package dev.statmem.jmh.compare;

import dev.statmem.jmh.common.Commands;

/** The rows of the comparison. Each runs in a JVM of its own. */
public enum Profiler {
  /** Nothing is switched, so its cost shows the noise. */
  NONE,
  /** A paused JVMTI engine, against a closed one. */
  PAUSED,
  /** The JVMTI engine against a paused one, which keeps its tables warm. */
  JVMTI,
  /** As that, with {@code -Dstatmem.walk=false}: the JVM walks every stack. */
  JVM_WALK,
  /** The JVMTI engine with a budget of 100 samples a second, against a closed one. */
  BUDGET,
  /** Always on, since weaving discards compiled code; measured against {@link #NONE}. */
  BYTECODE,
  ASYNC_PROFILER,
  JFR;

  boolean isSetAgainstPaused() {
    return this == JVMTI || this == JVM_WALK;
  }

  boolean isJudged() {
    return this != NONE && this != PAUSED && this != BUDGET;
  }

  @Override
  public String toString() {
    return Commands.nameOf(this);
  }
}
