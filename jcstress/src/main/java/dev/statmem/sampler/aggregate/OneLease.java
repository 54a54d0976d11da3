package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.SiteKey;
import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Releases;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** A tracked resource's sample, and the aggregator's tables that it is bound for. */
final class OneLease {
  private static final SiteKey SITE = SiteKey.overflow(List.of(), null);

  private final Ledger ledger = new Ledger("stress", 0);
  private final SiteRow site = ledger.addSite(SITE);

  final Meeting meeting = new Meeting();
  final Releases releases = new Releases();
  final Capture capture = Objects.requireNonNull(new Parts(16).record(null));
  final LiveTable live =
      new LiveTable(
          ledger, 16, () -> false, PinLimit.NONE, () -> Long.MAX_VALUE, new SplittableRandom(1));

  void admit() {
    live.add(capture, site, null);
  }

  void takeReleases() {
    releases.drain(live::release);
  }

  /** Runs the aggregator's next round, and gives the samples still live and those that died. */
  void count(JJ_Result result) {
    takeReleases();
    result.r1 = live.samples().size();
    result.r2 = ledger.heapTotals().shortLived().samples();
  }
}
