package dev.statmem.internal.spi;

/** Implemented by the sampler, so that our other modules can work without showing in profiles. */
public interface UnsampledThreads {
  /** Returns an unstarted daemon thread whose allocations are not sampled. */
  Thread newUnsampledThread(String name, Runnable work);
}
