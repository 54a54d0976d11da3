package dev.statmem.ledger;

import dev.statmem.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Keeps each stack and each frame once, within caps, for as long as a site uses it. */
final class StackPool {
  private static final int MEAN_DEPTH_ALLOWED = 128;
  private static final int NEW_FRAMES_PER_SITE = 4;

  private static final class Shared<T> {
    final T value;
    int users;

    Shared(T value) {
      this.value = value;
    }
  }

  private final Map<Frame, Shared<Frame>> frames = new HashMap<>();
  private final Map<List<Frame>, Shared<List<Frame>>> stacks = new HashMap<>();
  private final long maxFrames;
  private final long maxDepth;
  private long roomForDepth;

  StackPool(int maxSites) {
    long sites = Math.max(maxSites, 4096);
    this.maxFrames = sites * NEW_FRAMES_PER_SITE;
    this.maxDepth = sites * MEAN_DEPTH_ALLOWED;
    this.roomForDepth = maxDepth;
  }

  /** Returns whether even an empty pool would have no room for it. */
  boolean isTooDeep(List<Frame> stack) {
    return stack.size() > maxDepth;
  }

  boolean hasRoomFor(List<Frame> stack) {
    return (stack.size() <= roomForDepth && frames.size() < maxFrames) || stacks.containsKey(stack);
  }

  /** Returns the pool's equal stack, which stays until each taker has released it. */
  List<Frame> take(List<Frame> stack) {
    Shared<List<Frame>> shared = stacks.get(stack);
    if (shared == null) {
      Frame[] pooled = new Frame[stack.size()];
      for (int i = 0; i < pooled.length; i++) {
        Shared<Frame> frame = frames.computeIfAbsent(stack.get(i), Shared::new);
        frame.users++;
        pooled[i] = frame.value;
      }
      shared = new Shared<>(List.of(pooled));
      stacks.put(shared.value, shared);
      roomForDepth -= pooled.length;
    }
    shared.users++;
    return shared.value;
  }

  void release(List<Frame> stack) {
    if (release(stacks, stack)) {
      roomForDepth += stack.size();
      for (Frame frame : stack) {
        release(frames, frame);
      }
    }
  }

  /** Returns whether that was the last user. */
  private static <T> boolean release(Map<T, Shared<T>> pool, T value) {
    boolean last = --Objects.requireNonNull(pool.get(value)).users == 0;
    if (last) {
      pool.remove(value);
    }
    return last;
  }
}
