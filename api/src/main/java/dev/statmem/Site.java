package dev.statmem;

import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.SiteData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a profile: a stack, a type, the open regions and, for a virtual size, its kind.
 *
 * <p>Two rows have no stack. Type {@code (other sites)} holds what did not fit the site table, and
 * {@code (lost samples)} what did not fit the queue.
 */
public final class Site {
  private final SiteData data;
  private final Doubt doubt;

  Site(SiteData data, Doubt doubt) {
    this.data = data;
    this.doubt = doubt;
  }

  SiteData data() {
    return data;
  }

  /** Returns the stack, innermost frame first. */
  public List<Frame> stack() {
    return data.key().stack();
  }

  /** Returns whether the stack's outer frames were cut at the JVM's depth limit. */
  public boolean stackTruncated() {
    return data.key().truncated();
  }

  /**
   * Returns the allocated type, such as {@code com.shop.Cart$Item} or {@code byte[]}. For a virtual
   * size it is the owner's type, or the kind where there is no owner.
   */
  public String type() {
    return data.key().type();
  }

  /** Returns the regions that were open, outermost first. */
  public List<String> regions() {
    return data.key().regions();
  }

  /** Returns the kind of a virtual size, or null for the heap. */
  public @Nullable String resourceKind() {
    return data.key().resourceKind();
  }

  /**
   * Returns whether this is an {@code (other sites)} row. It holds the sites that a full table has
   * forgotten or had no room for, so it stands for no one place in the code.
   */
  public boolean isOverflow() {
    return data.key().isOverflow();
  }

  /** Returns this site's figures. */
  public Usage usage() {
    return new Usage(data.usage(), doubt);
  }

  /**
   * Returns what holds the live samples, largest first, after {@link Sampler#snapshotWithHolders}.
   */
  public List<Holder> holders() {
    return data.holders().stream().map(holder -> new Holder(holder, doubt)).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Site site
        && data.key().equals(site.data.key())
        && usage().equals(site.usage())
        && data.holders().equals(site.data.holders());
  }

  @Override
  public int hashCode() {
    return data.key().hashCode();
  }

  @Override
  public String toString() {
    String place = stack().isEmpty() ? "" : " at " + stack().get(0);
    return type() + place + (regions().isEmpty() ? "" : " in " + regions()) + ": " + usage();
  }
}
