package dev.statmem.internal.model;

import dev.statmem.Frame;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What tells one site from another, in any run. See {@code Site} for the parts. */
public record SiteKey(
    List<Frame> stack,
    boolean truncated,
    String type,
    List<String> regions,
    @Nullable String resourceKind,
    boolean beforeSampling) {
  /** The type of a row that holds what did not fit the site table. */
  public static final String OVERFLOW_TYPE = "(other sites)";

  /** The type of a row that holds what did not fit the queue. */
  public static final String LOST_TYPE = "(lost samples)";

  /** Stands for the regions that came after a cap. */
  public static final String OTHER_REGIONS = "(other regions)";

  /** Stands for the stack of what was {@code beforeSampling}. */
  public static final String BEFORE_SAMPLING = "(allocated before sampling)";

  public SiteKey(
      List<Frame> stack,
      boolean truncated,
      String type,
      List<String> regions,
      @Nullable String resourceKind) {
    this(stack, truncated, type, regions, resourceKind, /* beforeSampling= */ false);
  }

  public static SiteKey prior(String type) {
    return new SiteKey(List.of(), false, type, List.of(), null, /* beforeSampling= */ true);
  }

  public SiteKey withStack(List<Frame> other) {
    return new SiteKey(other, truncated, type, regions, resourceKind, beforeSampling);
  }

  /** Returns what stands for the frames that are missing at the stack's root, or null. */
  public @Nullable String missingRoot() {
    return beforeSampling ? BEFORE_SAMPLING : truncated ? "(truncated)" : null;
  }

  public static SiteKey overflow(List<String> regions, @Nullable String resourceKind) {
    return new SiteKey(List.of(), false, OVERFLOW_TYPE, regions, resourceKind);
  }

  public static SiteKey lost(@Nullable String resourceKind) {
    return new SiteKey(List.of(), false, LOST_TYPE, List.of(), resourceKind);
  }

  public boolean isOverflow() {
    return stack.isEmpty() && type.equals(OVERFLOW_TYPE);
  }

  /** Returns the overflow rows that may take this site. The first of them that exists does. */
  public List<SiteKey> overflowKeys() {
    return List.of(overflow(regions, resourceKind), overflow(List.of(OTHER_REGIONS), resourceKind));
  }

  public boolean isLost() {
    return stack.isEmpty() && type.equals(LOST_TYPE);
  }

  // A record's own equals and hashCode leave this class in a cache of the JDK's, which would keep
  // our class loader from being unloaded.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SiteKey key
        && truncated == key.truncated
        && beforeSampling == key.beforeSampling
        && type.equals(key.type)
        && stack.equals(key.stack)
        && regions.equals(key.regions)
        && Objects.equals(resourceKind, key.resourceKind);
  }

  @Override
  public int hashCode() {
    return Objects.hash(stack, truncated, type, regions, resourceKind);
  }
}
