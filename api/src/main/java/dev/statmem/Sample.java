package dev.statmem;

import dev.statmem.internal.model.SampleData;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One picked allocation or virtual size. It never holds the object. */
public final class Sample {
  private final SampleData data;

  Sample(SampleData data) {
    this.data = data;
  }

  /** See {@link Site#type()}. */
  public String type() {
    return data.key().type();
  }

  /** Returns the size of this one object or resource. */
  public long sizeBytes() {
    return data.sizeBytes();
  }

  /** Returns the bytes that the sample stands for: its size over its chance of being picked. */
  public double estimatedBytes() {
    return data.sizeBytes() / data.chance();
  }

  /** Returns the stack, innermost frame first. It is empty once the site table is full. */
  public List<Frame> stack() {
    return data.key().stack();
  }

  /** Returns the regions that were open, outermost first. */
  public List<String> regions() {
    return data.key().regions();
  }

  /** Returns the kind of a virtual size, or null for the heap. */
  public @Nullable String resourceKind() {
    return data.key().resourceKind();
  }

  /** Returns the id of the allocating thread, or 0 if it had none yet. */
  public long threadId() {
    return data.threadId();
  }

  /** Returns the name of the allocating thread, which may be empty. */
  public String threadName() {
    return data.threadName();
  }

  /** Returns when the sample was taken. */
  public Instant time() {
    return Instant.ofEpochSecond(0, data.epochNanos());
  }

  @Override
  public String toString() {
    return type()
        + " of "
        + sizeBytes()
        + " bytes"
        + (stack().isEmpty() ? "" : " at " + stack().get(0));
  }
}
