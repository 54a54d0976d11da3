package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.naming.ClassNames;
import dev.statmem.ledger.naming.OffHeap;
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
    List<Frame> frames = name(elements);
    return new SiteKey(
        OffHeap.BYTEBUF.equals(resourceKind) ? fromCallerOfAllocator(frames) : frames,
        DEPTH_LIMIT > 0 && elements.length >= DEPTH_LIMIT,
        name(type, resourceKind),
        regions,
        resourceKind);
  }

  private static String name(@Nullable Class<?> type, @Nullable String kind) {
    if (type == null) {
      return String.valueOf(kind);
    }
    return OffHeap.CLASS.equals(kind)
        ? ClassNames.family(type.getName())
        : ClassNames.stable(type.getTypeName());
  }

  /** Netty's allocators have many ways to one buffer, which would split a line's figures. */
  private static List<Frame> fromCallerOfAllocator(List<Frame> frames) {
    String top = frames.isEmpty() ? "" : frames.get(0).className();
    String nettyPackage = top.substring(0, top.lastIndexOf('.') + 1);
    int caller = 0;
    while (top.endsWith("ByteBuf")
        && caller < frames.size() - 1
        && frames.get(caller).className().startsWith(nettyPackage)) {
      caller++;
    }
    return new ArrayList<>(frames.subList(caller, frames.size()));
  }

  static List<Frame> name(StackTraceElement[] elements) {
    List<Frame> named = new ArrayList<>(elements.length);
    for (StackTraceElement element : elements) {
      String className = element.getClassName();
      String file = element.getFileName();
      if (!(named.isEmpty() ? FrameNames.isCapture(className) : FrameNames.isHook(className))) {
        named.add(
            Frame.of(
                ClassNames.stable(className),
                element.getMethodName(),
                file == null ? null : ClassNames.stable(file),
                element.getLineNumber()));
      }
    }
    return named;
  }
}
