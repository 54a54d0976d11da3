package dev.statmem.sampler.intake;

import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.shim.Shim;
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

  /** Still false while the constructor of Throwable runs. */
  private final boolean constructed;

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

  private RawStack() {
    constructed = true;
  }

  private static boolean recordsFrames() {
    return new RawStack().fillInStackTrace().getStackTrace().length > 0;
  }

  /** Returns whether stacks come from {@code StackWalker}, and so can't be hashed. */
  public static boolean isWalked() {
    return WALKER != null;
  }

  /** Takes the caller's stack. */
  public static RawStack capture() {
    RawStack stack;
    try {
      stack = (RawStack) PROTOTYPE.clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
    // With the shim, the hasher notes the depth instead.
    long beforeBytes =
        Shim.isLoaded() && WALKER == null ? -1 : AllocationCounters.currentThreadBytes();
    if (WALKER == null) {
      Throwable unused = stack.fillInStackTrace();
    } else {
      stack.walked = WALKER.walker.walk(WALKER);
    }
    if (beforeBytes >= 0) {
      stack.heapBytes = (int) (AllocationCounters.currentThreadBytes() - beforeBytes);
    }
    return stack;
  }

  /** Records nothing for the prototype, whose stack would pin its classes. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public Throwable fillInStackTrace() {
    return constructed ? super.fillInStackTrace() : this;
  }

  /** Names the frames, which is slow. Our own come first. */
  public StackTraceElement[] frames() {
    return walked != null ? walked : getStackTrace();
  }

  void setDepth(int frames) {
    heapBytes = frames * FRAME_BYTES;
  }

  /** Returns roughly how much heap this holds, or the most it could where that is unknown. */
  int heapBytes() {
    return heapBytes;
  }
}
