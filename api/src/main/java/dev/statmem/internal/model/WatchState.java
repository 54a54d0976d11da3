package dev.statmem.internal.model;

/** Whether the leak watch gathers evidence, or why not. The names are part of both file formats. */
public enum WatchState {
  OFF,
  ON,
  /** Only a full collection would serve, and that is expected to stop the program for too long. */
  PAUSE_TOO_LONG,
  EXPLICIT_GC_DISABLED,
  /** Shenandoah does that in every collection that it is asked for. */
  CLEARS_SOFT_REFERENCES,
  /** G1's flags or the machine's load keep it from starting a concurrent cycle on request. */
  NO_CYCLE,
  /** Without the shim, a concurrent cycle doesn't show which samples are live. */
  NO_SHIM,
  /** The collector frees nothing, or is none that we know. */
  NO_COLLECTOR
}
