package dev.statmem.sampler.intake.region;

/**
 * A stretch in which a thread does our work, so that what it allocates stays out of the profile.
 */
public interface Muted extends AutoCloseable {
  @Override
  void close();
}
