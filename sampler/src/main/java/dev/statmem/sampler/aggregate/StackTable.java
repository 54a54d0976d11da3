package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.jvm.Jvm;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Object2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** FrameNames stacks and keeps each once, as text only, so that no class is pinned. */
final class StackTable {
  private static final int MEAN_DEPTH_ALLOWED = 128;
  private static final int NEW_FRAMES_PER_SITE = 4;

  /** Compared by identity, since the table keeps each once. */
  static final class Stack {
    final List<Frame> frames;
    final boolean truncated;

    private Stack(List<Frame> frames, boolean truncated) {
      this.frames = frames;
      this.truncated = truncated;
    }
  }

  private final Object2ObjectHashMap<Frame, Frame> frames = new Object2ObjectHashMap<>();
  private final Object2ObjectHashMap<List<Frame>, Stack> whole = new Object2ObjectHashMap<>();
  private final Object2ObjectHashMap<List<Frame>, Stack> cut = new Object2ObjectHashMap<>();
  private final long depthLimit =
      RawStack.isWalked()
          ? RawStack.DEFAULT_MAX_DEPTH
          : Jvm.numericFlag("MaxJavaStackTraceDepth", RawStack.DEFAULT_MAX_DEPTH);
  private final long maxFrames;
  private long roomForDepth;

  StackTable(int maxSites) {
    long sites = Math.max(maxSites, 4096);
    this.maxFrames = sites * NEW_FRAMES_PER_SITE;
    this.roomForDepth = sites * MEAN_DEPTH_ALLOWED;
  }

  /** Returns the stack, or null if it is new and may not be added or doesn't fit. */
  @Nullable Stack intern(RawStack raw, boolean mayAdd) {
    StackTraceElement[] elements = raw.frames();
    List<Frame> named = name(elements);
    boolean truncated = depthLimit > 0 && elements.length >= depthLimit;
    Object2ObjectHashMap<List<Frame>, Stack> stacks = truncated ? cut : whole;
    Stack stack = stacks.get(named);
    if (stack == null && mayAdd && named.size() <= roomForDepth && frames.size() < maxFrames) {
      named.replaceAll(frame -> frames.computeIfAbsent(frame, first -> first));
      stack = new Stack(List.copyOf(named), truncated);
      stacks.put(stack.frames, stack);
      roomForDepth -= named.size();
    }
    return stack;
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
