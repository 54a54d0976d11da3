package dev.statmem.sampler.intake;

/** Makes captures for tests, without a callback. */
public final class Captures {
  private Captures() {}

  public static Capture of(Object referent, Channel channel, long sizeBytes, long intervalBytes) {
    return new Capture(referent, null, channel, sizeBytes, intervalBytes, 0, null, null);
  }
}
