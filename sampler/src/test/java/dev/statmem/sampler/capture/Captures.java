package dev.statmem.sampler.capture;

/** Makes captures for tests, without a callback. */
public final class Captures {
  private Captures() {}

  public static Capture of(Object referent, Channel channel, long sizeBytes, long intervalBytes) {
    return new Capture(
        referent,
        channel,
        sizeBytes,
        intervalBytes,
        0,
        new Origin(0, 0, null, null, null, Thread.currentThread(), "", 0));
  }
}
