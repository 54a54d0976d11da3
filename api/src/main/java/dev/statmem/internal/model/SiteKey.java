package dev.statmem.internal.model;

import dev.statmem.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What tells one site from another, in any run. See {@code Site} for the parts. */
public record SiteKey(
    List<Frame> stack,
    boolean truncated,
    String type,
    List<String> regions,
    @Nullable String resourceKind) {
  /** The type of a row that holds what did not fit the site table. */
  public static final String OVERFLOW_TYPE = "(other sites)";

  /** The type of a row that holds what did not fit the queue. */
  public static final String LOST_TYPE = "(lost samples)";

  public static SiteKey overflow(List<String> regions, @Nullable String resourceKind) {
    return new SiteKey(List.of(), false, OVERFLOW_TYPE, regions, resourceKind);
  }

  public static SiteKey lost(@Nullable String resourceKind) {
    return new SiteKey(List.of(), false, LOST_TYPE, List.of(), resourceKind);
  }

  public boolean isLost() {
    return stack.isEmpty() && type.equals(LOST_TYPE);
  }
}
