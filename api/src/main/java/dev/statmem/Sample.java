package dev.statmem;

import dev.statmem.internal.model.SiteKey;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One picked allocation or virtual size. It never holds the object.
 *
 * @param sizeBytes the size of this one object or resource
 * @param threadId the id of the allocating thread, or 0 if it had none yet
 * @param threadName the name of the allocating thread, which may be empty
 */
public record Sample(
    SiteKey key, long sizeBytes, double chance, long threadId, String threadName, long epochNanos) {

  /** See {@link Site#type()}. */
  public String type() {
    return key.type();
  }

  /** Returns the bytes that the sample stands for: its size over its chance of being picked. */
  public double estimatedBytes() {
    return sizeBytes / chance;
  }

  /** Returns the stack, innermost frame first. */
  public List<Frame> stack() {
    return key.stack();
  }

  /** Returns the regions that were open, outermost first. */
  public List<String> regions() {
    return key.regions();
  }

  /** Returns the kind of a virtual size, or null for the heap. */
  public @Nullable String resourceKind() {
    return key.resourceKind();
  }

  /** Returns when the sample was taken. */
  public Instant time() {
    return Instant.ofEpochSecond(0, epochNanos);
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
