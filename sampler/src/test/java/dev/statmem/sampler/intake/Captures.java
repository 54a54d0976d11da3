package dev.statmem.sampler.intake;

/** Makes captures for tests, without a callback. */
public final class Captures {
  private Captures() {}

  public static Capture of(Object referent, Channel channel, long sizeBytes, long intervalBytes) {
    Capture capture = new Capture(channel, sizeBytes, intervalBytes);
    capture.follow(referent, 0);
    return capture;
  }
}
