package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.jvm.Jvm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names a new sample's site, as text only, so that no class is pinned. */
final class SiteKeys {
  private static final long DEPTH_LIMIT =
      RawStack.isWalked()
          ? RawStack.DEFAULT_MAX_DEPTH
          : Jvm.numericFlag("MaxJavaStackTraceDepth", RawStack.DEFAULT_MAX_DEPTH);

  private SiteKeys() {}

  /**
   * @param type null for a resource without an owner
   */
  static SiteKey of(
      RawStack stack,
      @Nullable Class<?> type,
      List<String> regions,
      @Nullable String resourceKind) {
    StackTraceElement[] elements = stack.frames();
    return new SiteKey(
        name(elements),
        DEPTH_LIMIT > 0 && elements.length >= DEPTH_LIMIT,
        type != null ? FrameNames.stable(type.getTypeName()) : String.valueOf(resourceKind),
        regions,
        resourceKind);
  }

  private static List<Frame> name(StackTraceElement[] elements) {
    List<Frame> named = new ArrayList<>(elements.length);
    for (StackTraceElement element : elements) {
      String className = element.getClassName();
      if (!(named.isEmpty() ? FrameNames.isCapture(className) : FrameNames.isHook(className))) {
        named.add(
            Frame.of(
                FrameNames.stable(className),
                element.getMethodName(),
                element.getFileName(),
                element.getLineNumber()));
      }
    }
    return named;
  }
}
