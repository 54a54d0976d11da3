package dev.statmem.sampler.aggregate;

import dev.statmem.sampler.jvm.Jvm;

/**
 * Says how much garbage our weak references may keep from being freed. One stops G1 from reclaiming
 * a humongous array at a young collection, and generational ZGC from reclaiming anything young.
 *
 * @param fromBytes the size from which an object is held like that
 * @param granuleBytes what the heap rounds such an object up to
 */
record PinLimit(long fromBytes, long granuleBytes) {
  static final PinLimit NONE = new PinLimit(Long.MAX_VALUE, 1);

  private static final long ZGC_LARGE_PAGE_BYTES = 2 << 20;

  static PinLimit ofThisJvm() {
    long regionBytes = Jvm.g1RegionBytes();
    if (regionBytes > 0) {
      return new PinLimit(regionBytes / 2, regionBytes);
    }
    return Jvm.hasGenerationalZgc() ? new PinLimit(0, ZGC_LARGE_PAGE_BYTES) : NONE;
  }

  /**
   * Returns how many samples a site keeps until twice the limit, so that a few buffers stay exact.
   * Where small objects pin too, they would be thinned to pay for that, so it is only one.
   */
  int samplesSpared() {
    return fromBytes == 0 ? 1 : 4;
  }

  /** Returns the heap that a weak reference to an object of this size may hold. */
  long pinnedBytes(long sizeBytes) {
    if (sizeBytes < fromBytes) {
      return 0;
    }
    return sizeBytes < granuleBytes / 8
        ? sizeBytes
        : (sizeBytes + granuleBytes - 1) / granuleBytes * granuleBytes;
  }

  /** Returns the limit: a quarter of the free heap, between a 64th and an eighth of the whole. */
  static long limitBytes(long usedBytes) {
    long maxBytes = Runtime.getRuntime().maxMemory();
    long freeBytes = maxBytes - usedBytes;
    return Math.max(maxBytes / 64, Math.min(maxBytes / 8, freeBytes / 4));
  }
}
