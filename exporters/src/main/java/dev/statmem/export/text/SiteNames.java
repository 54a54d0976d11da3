package dev.statmem.export.text;

import dev.statmem.Frame;
import dev.statmem.Site;
import dev.statmem.export.common.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names a site by the frame that its reader can change, rather than by the JDK's innermost. */
public final class SiteNames {
  private static final List<String> RUNTIME_PREFIXES =
      List.of(
          "java.",
          "javax.",
          "jdk.",
          "sun.",
          "com.sun.",
          "dev.statmem.sampler.",
          "dev.statmem.internal.",
          "dev.statmem.Statmem");

  private final List<String> ownPackages;

  /** Takes packages or classes such as {@code com.shop}, each with all that is under it. */
  public SiteNames(List<String> ownPackages) {
    this.ownPackages = ownPackages.stream().map(name -> name.replaceFirst("[.*]+$", "")).toList();
  }

  /** Returns the frame as a stack trace prints it, or the type of a site that has no stack. */
  public String name(Site site) {
    Frame frame = frame(site.stack());
    return Names.printable(frame == null ? site.type() : frame.toString());
  }

  /**
   * Returns the innermost frame in an own package, else the innermost outside the JDK, else the
   * innermost. It is null for an empty stack.
   */
  public @Nullable Frame frame(List<Frame> stack) {
    Frame outsideJdk = null;
    for (Frame frame : stack) {
      if (isOwn(frame.className())) {
        return frame;
      }
      if (outsideJdk == null && !isRuntime(frame.className())) {
        outsideJdk = frame;
        if (ownPackages.isEmpty()) {
          break;
        }
      }
    }
    return outsideJdk != null || stack.isEmpty() ? outsideJdk : stack.get(0);
  }

  private boolean isOwn(String className) {
    for (String own : ownPackages) {
      if (className.startsWith(own)
          && (className.length() == own.length()
              || ".$".indexOf(className.charAt(own.length())) >= 0)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isRuntime(String className) {
    return RUNTIME_PREFIXES.stream().anyMatch(className::startsWith);
  }
}
