package dev.statmem.sampler.aggregate;

import java.util.regex.Pattern;

/** Gives classes names that are the same in every run, and knows our own frames. */
final class FrameNames {
  /** A hidden class's address, and before it the counter of a lambda on JDK 17. */
  private static final Pattern PER_RUN_PART =
      Pattern.compile("(?<=\\$\\$Lambda)\\$\\d+(/0x\\p{XDigit}+)?|/0x\\p{XDigit}+");

  /** The JDK numbers its proxies and its classes for reflection in the order that it makes them. */
  private static final Pattern SERIAL_NUMBER = Pattern.compile("(?<=Accessor|\\$Proxy)\\d+");

  private static final String HOOK_PREFIX = "java.lang.Statmem";
  private static final String[] CAPTURE_PREFIXES = {
    "dev.statmem.sampler.",
    "dev.statmem.agent.",
    "dev.statmem.internal.",
    "dev.statmem.Statmem",
    HOOK_PREFIX
  };

  private FrameNames() {}

  static String stable(String className) {
    if (className.startsWith("jdk.internal.reflect.Generated") || className.contains(".$Proxy")) {
      return SERIAL_NUMBER.matcher(className).replaceAll("");
    }
    return className.indexOf('/') < 0 ? className : PER_RUN_PART.matcher(className).replaceAll("");
  }

  /** Returns whether a frame at the top of a stack is part of taking the sample. */
  static boolean isCapture(String className) {
    for (String prefix : CAPTURE_PREFIXES) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a frame is one that woven code calls, which may stand anywhere in a stack. */
  static boolean isHook(String className) {
    return className.startsWith(HOOK_PREFIX);
  }
}
