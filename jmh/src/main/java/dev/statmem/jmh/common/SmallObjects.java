package dev.statmem.jmh.common;

/**
 * Four sites that allocate equal bytes in arrays of 32 to 256 bytes. Needs {@link ChildJvm#STEADY}.
 */
public final class SmallObjects {
  public static final int SITES = 4;
  public static final int OBJECTS_PER_KIB = 15;

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int SITE_BYTES_PER_ROUND = 256;

  private SmallObjects() {}

  /** Allocates exactly this much, which must be a multiple of 1 KiB. */
  public static void allocate(long totalBytes) {
    for (long left = totalBytes; left > 0; left -= SITES * SITE_BYTES_PER_ROUND) {
      for (int i = 0; i < SITE_BYTES_PER_ROUND / 32; i++) {
        site0();
      }
      for (int i = 0; i < SITE_BYTES_PER_ROUND / 64; i++) {
        site1();
      }
      for (int i = 0; i < SITE_BYTES_PER_ROUND / 128; i++) {
        site2();
      }
      site3();
    }
  }

  /** Allocates exactly this much, which must be a multiple of 256 bytes, at one site. */
  public static void allocateAt(int site, long totalBytes) {
    for (long left = totalBytes; left > 0; left -= 32 << site) {
      switch (site) {
        case 0 -> site0();
        case 1 -> site1();
        case 2 -> site2();
        default -> site3();
      }
    }
  }

  // Returning an array from a method that is not inlined makes it escape, with no store barrier.

  static byte[] site0() {
    return new byte[32 - ARRAY_HEADER_BYTES];
  }

  static byte[] site1() {
    return new byte[64 - ARRAY_HEADER_BYTES];
  }

  static byte[] site2() {
    return new byte[128 - ARRAY_HEADER_BYTES];
  }

  static byte[] site3() {
    return new byte[256 - ARRAY_HEADER_BYTES];
  }
}
