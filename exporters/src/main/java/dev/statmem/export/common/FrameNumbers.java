package dev.statmem.export.common;

import dev.statmem.Frame;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns stacks into numbers, and asks for each distinct frame's number once. For one thread.
 *
 * <p>A large export does little else, millions of times, and waits mostly for memory. So this is an
 * open table in two flat arrays, where a {@code HashMap} would follow two more pointers a frame.
 */
public final class FrameNumbers {
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  private final ToIntFunction<Frame> numbering;
  private @Nullable Frame[] frames = new Frame[1024];
  private int[] numbers = new int[frames.length];
  private int size;

  public FrameNumbers(ToIntFunction<Frame> numbering) {
    this.numbering = numbering;
  }

  /** Returns the number of each frame, in the stack's order. */
  public int[] of(List<Frame> stack) {
    Frame[] wanted = stack.toArray(new Frame[0]);
    int[] result = new int[wanted.length];
    // In a loop of their own, the loads of the frames overlap.
    for (int i = 0; i < wanted.length; i++) {
      result[i] = wanted[i].hashCode();
    }
    for (int i = 0; i < wanted.length; i++) {
      int slot = slotOf(wanted[i], result[i]);
      result[i] = frames[slot] == null ? add(wanted[i], slot) : numbers[slot];
    }
    return result;
  }

  @SuppressWarnings("ReferenceEquality") // Most frames are interned, which spares the comparison.
  private int slotOf(Frame frame, int hash) {
    int mask = frames.length - 1;
    int slot = (hash * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(mask);
    for (Frame known; (known = frames[slot]) != frame && known != null; slot = (slot + 1) & mask) {
      if (known.equals(frame)) {
        break;
      }
    }
    return slot;
  }

  private int add(Frame frame, int slot) {
    int number = numbering.applyAsInt(frame);
    frames[slot] = frame;
    numbers[slot] = number;
    if (++size > frames.length / 4) {
      grow();
    }
    return number;
  }

  private void grow() {
    @Nullable Frame[] oldFrames = frames;
    int[] oldNumbers = numbers;
    frames = new Frame[2 * oldFrames.length];
    numbers = new int[frames.length];
    for (int i = 0; i < oldFrames.length; i++) {
      Frame frame = oldFrames[i];
      if (frame != null) {
        int slot = slotOf(frame, frame.hashCode());
        frames[slot] = frame;
        numbers[slot] = oldNumbers[i];
      }
    }
  }
}
