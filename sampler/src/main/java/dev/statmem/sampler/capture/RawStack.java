package dev.statmem.sampler.capture;

import dev.statmem.sampler.jvm.AllocationCounters;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stack whose frames have no names yet. It is a {@code Throwable} because filling one in is the
 * JVM's cheapest walk, and a clone because JFR logs each one that is constructed.
 */
@SuppressWarnings("serial") // It is never thrown or serialised.
public final class RawStack extends Throwable implements Cloneable {
  /** The JVM's default limit, which the other way of walking keeps too. */
  public static final int DEFAULT_MAX_DEPTH = 1024;

  private static final int FRAME_BYTES = 22;

  @SuppressWarnings("StaticAssignmentOfThrowable") // It holds no stack.
  private static final RawStack PROTOTYPE = new RawStack();

  private static final @Nullable Walker WALKER = recordsFrames() ? null : new Walker();

  // Written before the stack is queued.
  private StackTraceElement @Nullable [] walked;
  private int heapBytes = DEFAULT_MAX_DEPTH * FRAME_BYTES;

  /** Serves under {@code -XX:-StackTraceInThrowable}. */
  private static final class Walker
      implements Function<Stream<StackWalker.StackFrame>, StackTraceElement[]> {
    final StackWalker walker = StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES);

    @Override
    public StackTraceElement[] apply(Stream<StackWalker.StackFrame> frames) {
      return frames
          .limit(DEFAULT_MAX_DEPTH)
          .map(StackWalker.StackFrame::toStackTraceElement)
          .toArray(StackTraceElement[]::new);
    }
  }

  private RawStack() {}

  private static boolean recordsFrames() {
    RawStack probe = new RawStack();
    probe.fill();
    return probe.getStackTrace().length > 0;
  }

  /** Returns whether stacks come from {@code StackWalker}, and so can't be hashed. */
  public static boolean isWalked() {
    return WALKER != null;
  }

  static RawStack capture() {
    RawStack stack;
    try {
      stack = (RawStack) PROTOTYPE.clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
    if (WALKER == null) {
      stack.fill();
    } else {
      stack.walked = WALKER.walker.walk(WALKER);
    }
    return stack;
  }

  private void fill() {
    Throwable unused = super.fillInStackTrace();
  }

  /** Keeps the constructor from recording a stack, whose classes the prototype would pin. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public Throwable fillInStackTrace() {
    return this;
  }

  /** Names the frames, which is slow. Our own come first. */
  public StackTraceElement[] frames() {
    return walked != null ? walked : getStackTrace();
  }

  /** As {@link #capture}, for a stack whose depth no hasher will note. */
  static RawStack captureAndMeasure() {
    long beforeBytes = AllocationCounters.currentThreadBytes();
    RawStack stack = capture();
    if (beforeBytes >= 0) {
      stack.heapBytes = (int) (AllocationCounters.currentThreadBytes() - beforeBytes);
    }
    return stack;
  }

  void setDepth(int frames) {
    heapBytes = frames * FRAME_BYTES;
  }

  /** Returns roughly how much heap this holds, or the most it could where that is unknown. */
  int heapBytes() {
    return heapBytes;
  }
}
