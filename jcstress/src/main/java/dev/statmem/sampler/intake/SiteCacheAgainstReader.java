package dev.statmem.sampler.intake;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.internal.model.SiteKey;
import dev.statmem.jcstress.Meeting;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * A callback's racy look at the site cache finds the right site or none.
 *
 * <p>It fails if a slot is published before its site is set.
 */
@JCStressTest
@Outcome(
    id = {"-1", "0"},
    expect = ACCEPTABLE,
    desc = "A miss, or the site.")
@Outcome(expect = FORBIDDEN, desc = "Half a slot.")
@State
public class SiteCacheAgainstReader {
  private static final long HASH = 42;
  private static final SiteRow SITE = new Ledger("stress", 0).addSite(SiteKey.lost(null));

  private final SiteCache cache = new SiteCache(1);
  private final Meeting meeting = new Meeting();

  @Actor
  public void put() {
    meeting.attend();
    cache.put(HASH, SITE);
  }

  @Actor
  public void find(I_Result result) {
    meeting.attend();
    SiteRow found = cache.find(HASH);
    result.r1 = found == null ? -1 : (int) found.id();
  }
}
