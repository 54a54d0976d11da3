package dev.statmem.junit;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a test's body in a region, between two snapshots, and picks out what the body itself did.
 *
 * <p>Only a budget on live bytes pays for the two collections of {@code Sampler.measure}, under
 * which large arrays are followed exactly.
 */
final class Trial {
  /** Made just before and after the body. If the sampler misses one, it may have missed more. */
  private static final class Canary {}

  // Any thread writes it and none reads it: it only makes the canaries escape.
  @SuppressWarnings("UnusedVariable")
  private static volatile @Nullable Canary perch;

  private static final String CALLER_METHOD = "callBody";

  // One thread owns a trial.
  private final Sampler sampler;
  private final String region;
  private final Body body;
  private @Nullable Throwable thrown;

  private Trial(Sampler sampler, String region, Body body) {
    this.sampler = sampler;
    this.region = region;
    this.body = body;
  }

  static Outcome run(Sampler sampler, String region, Body body, TestPlan plan) {
    sampler.setRegionIntervalBytes(region, plan.intervalBytes());
    try {
      return new Trial(sampler, region, body).run(plan);
    } finally {
      sampler.clearRegionInterval(region);
    }
  }

  private Outcome run(TestPlan plan) {
    Profile before = sampler.snapshot();
    PeakMeter meter =
        plan.peaks() == null
            ? null
            : new PeakMeter(
                SamplerServices.of(sampler),
                region,
                plan.peaks().maxBytes(),
                () -> heldSince(before));
    Profile all = meter == null ? record(before, plan.collects()) : record(before, meter);
    List<Site> sites = ownSites(all, body);
    // Where nothing is left to collect, the figures are final already.
    boolean backed = sites.stream().allMatch(site -> site.usage().live().samples() == 0);
    if (!backed && plan.collects()) {
      backed = all.health().liveBackedByCollection();
    } else if (!backed && plan.keptAfter()) {
      Profile collected = sampler.snapshotAfterGc();
      backed = collected.health().liveBackedByCollection();
      all = since(before, collected);
      sites = ownSites(all, body);
    }
    Profile own =
        all.withSites(sites)
            .withHealth(
                HealthBuilder.from(all.health())
                    .estimatedBytes(0)
                    .jvmAllocatedBytes(0)
                    .liveBackedByCollection(backed)
                    .build());
    return new Outcome(
        own,
        meter == null ? null : meter.highest(),
        thrown,
        meter != null && meter.doubt() != null ? meter.doubt() : doubt(before, all, own),
        before.rows().size(),
        before.health().jvmAllocatedBytes());
  }

  private Profile heldSince(Profile before) {
    Profile now = sampler.snapshotAfterGc();
    Profile born = since(before, now);
    return born.withSites(ownSites(born, body)).withHealth(now.health());
  }

  private Profile record(Profile before, PeakMeter meter) {
    meter.start();
    try {
      return record(before, /* betweenCollections= */ true);
    } finally {
      meter.stop();
    }
  }

  private Profile record(Profile before, boolean betweenCollections) {
    try (Region unused = Statmem.region(Samplers.ALL_TESTS)) {
      if (betweenCollections) {
        return sampler.measure(region, this::runBody);
      }
      try (Region unusedToo = Statmem.region(region)) {
        runBody();
      }
    }
    return since(before, sampler.snapshot());
  }

  private Profile since(Profile before, Profile after) {
    return Differences.bornBetween(before.inRegion(region), after.inRegion(region));
  }

  private void runBody() {
    perch = new Canary();
    callBody();
    perch = new Canary();
  }

  /** Its frame parts the body's stacks from ours. */
  private void callBody() {
    try {
      body.measured().execute();
    } catch (Throwable failure) {
      thrown = failure;
    }
  }

  private static List<Site> ownSites(Profile all, Body body) {
    List<Site> sites = new ArrayList<>();
    for (Site site : all.rows()) {
      SiteKey key = site.key();
      List<Frame> stack = ownFrames(key.stack(), body);
      if (site.usage().allocated().samples() > 0 && (!stack.isEmpty() || key.stack().isEmpty())) {
        // The test's own region stands for all that are around it.
        List<String> regions = key.regions();
        int inner = Math.min(regions.size(), regions.indexOf(Samplers.ALL_TESTS) + 2);
        SiteKey trimmed =
            new SiteKey(
                List.copyOf(stack),
                key.truncated(),
                key.type(),
                List.copyOf(regions.subList(inner, regions.size())),
                key.resourceKind());
        sites.add(new Site(site.id(), trimmed, site.usage(), List.of(), List.of()));
      }
    }
    return FirstUse.without(sites, body.loader());
  }

  private static List<Frame> ownFrames(List<Frame> stack, Body body) {
    for (int i = 0; i < stack.size(); i++) {
      Frame frame = stack.get(i);
      if (frame.className().equals(Trial.class.getName())) {
        return frame.methodName().equals(CALLER_METHOD)
            ? body.ownFrames(stack.subList(0, i))
            : List.of();
      }
    }
    // The test handed its region to another thread, or the stack was cut.
    return stack;
  }

  private static @Nullable String doubt(Profile before, Profile all, Profile own) {
    if (before.health().count(Counter.FAILED_SNAPSHOTS)
            + all.health().count(Counter.FAILED_SNAPSHOTS)
        > 0) {
      return "a snapshot failed " + all.health().notes();
    }
    if (rose(Counter.LOST_EXACT_SAMPLES, before, all)) {
      return "the sampler lost samples while the test ran";
    }
    if (rose(Counter.FAILURES, before, all) || rose(Counter.SKIPPED_CLONES, before, all)) {
      return "the sampler failed to record something while the test ran " + all.health().notes();
    }
    if (all.rows().stream().anyMatch(site -> site.key().isOverflow())) {
      return "the sampler's table of sites is full; raise its maxSites";
    }
    long canaries =
        all.rows().stream()
            .filter(site -> site.key().type().equals(Canary.class.getName()))
            .mapToLong(site -> site.usage().allocated().samples())
            .sum();
    if (canaries != 2) {
      return "the sampler is paused or closed, keeps only other regions, or has no room for more";
    }
    if (own.sitesOf(null).stream()
        .anyMatch(site -> site.usage().allocated().added().bytesVariance() > 0)) {
      return "part of the test was only sampled, as in a region with an interval of its own";
    }
    return null;
  }

  private static boolean rose(Counter counter, Profile before, Profile after) {
    return after.health().count(counter) > before.health().count(counter);
  }
}
