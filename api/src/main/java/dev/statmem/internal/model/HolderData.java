package dev.statmem.internal.model;

import java.util.List;

/** The raw form of {@code Holder}. */
public record HolderData(List<String> path, boolean soft, Tally live) {
  /** The link that stands for a run of a container's own fields. */
  public static final String FRAMEWORK_LINK = "(framework)";

  /** The link that stands for the way from a root to one of Spring's beans. */
  public static final String BEANS_LINK = "(Spring beans)";

  /** Returns the bytes that some samples stand for. Samples that a path lacks don't widen it. */
  public static Bounds bytes(Tally live, Doubt doubt) {
    return Intervals.bytes(Amount.of(live), 0, doubt);
  }

  /** Returns whether soft references hold more of a site's bytes than others do. */
  public static boolean areMostlySoft(List<HolderData> holders) {
    double surplusBytes = 0;
    for (HolderData holder : holders) {
      surplusBytes += holder.soft ? holder.live.bytes() : -holder.live.bytes();
    }
    return surplusBytes > 0;
  }

  /** Returns a path on one line. */
  public static String text(List<String> path, boolean soft) {
    return String.join(" -> ", path) + (soft ? " (softly held)" : "");
  }
}
