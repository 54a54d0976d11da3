package dev.statmem.ledger.naming;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import org.jspecify.annotations.Nullable;

/** What a report says beside a site, so that its figures are not misread. */
public final class Remarks {
  /** The JIT removes no array of more than 64 elements. */
  private static final double MAX_REMOVABLE_BYTES = 16 + 64 * Long.BYTES;

  /** More than this share in the heap is not just garbage that awaits its collection. */
  private static final double KEPT_SHARE = 0.5;

  private Remarks() {}

  public static @Nullable String of(Profile profile, Site site) {
    String remark = OffHeap.remark(site.key());
    return remark == null && mayBeOfOurMaking(profile, site)
        ? "the JIT might remove these without Statmem"
        : remark;
  }

  /** Returns the remark in brackets after a space, or nothing. */
  public static String aside(Profile profile, Site site) {
    String remark = of(profile, site);
    return remark == null ? "" : " (" + remark + ")";
  }

  /** Woven code hands each object to a hook, so none is removed. One that stays never would be. */
  private static boolean mayBeOfOurMaking(Profile profile, Site site) {
    Usage usage = site.usage();
    double allocatedBytes = usage.allocated().bytes();
    return profile.health().engine() == Engine.BYTECODE
        && !profile.run().derived()
        && site.resourceKind() == null
        && !site.stack().isEmpty()
        && allocatedBytes <= MAX_REMOVABLE_BYTES * usage.allocated().objects()
        && Math.max(usage.live().bytes(), usage.survived().bytes()) < KEPT_SHARE * allocatedBytes;
  }
}
