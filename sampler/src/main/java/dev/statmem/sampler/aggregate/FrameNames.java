package dev.statmem.sampler.aggregate;

/** Knows our own frames. */
final class FrameNames {
  private static final String HOOK_PREFIX = "java.lang.Statmem";
  private static final String[] CAPTURE_PREFIXES = {
    "dev.statmem.sampler.",
    "dev.statmem.agent.",
    "dev.statmem.internal.",
    "dev.statmem.Statmem",
    HOOK_PREFIX
  };

  private FrameNames() {}

  /** Returns whether a frame at the top of a stack is part of taking the sample. */
  static boolean isCapture(String className) {
    for (String prefix : CAPTURE_PREFIXES) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a frame shows that Statmem itself is at work. */
  static boolean isOwn(String className) {
    return className.startsWith("dev.statmem.sampler.")
        || className.startsWith("dev.statmem.agent.");
  }

  /** Returns whether a frame is one that woven code calls, which may stand anywhere in a stack. */
  static boolean isHook(String className) {
    return className.startsWith(HOOK_PREFIX);
  }
}
