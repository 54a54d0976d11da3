package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Span;
import dev.statmem.internal.model.Units;
import dev.statmem.internal.spi.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Live and allocated bytes over time: a point after each collection, and one at each mark.
 * Collections that come within about 100 ms share a point. At most 256 points are kept: old ones
 * merge into the next, marks last of all.
 *
 * <p>In a view of a profile, live bytes are those of the view's sites.
 */
public final class Timeline {
  /** The moment just after a collection or a mark. */
  public static final class Point {
    private final Profile profile;
    private final int index;
    private final Estimate liveBytes;
    private final double highWaterBytes;

    private Point(Profile profile, int index, Estimate liveBytes, double highWaterBytes) {
      this.profile = profile;
      this.index = index;
      this.liveBytes = liveBytes;
      this.highWaterBytes = highWaterBytes;
    }

    /** Returns when it was. */
    public Instant time() {
      return Instant.ofEpochMilli(profile.run().startEpochMillis()).plus(elapsed());
    }

    /** Returns the time since the sampler started. */
    public Duration elapsed() {
      return Duration.ofNanos(data().timeNanos());
    }

    /** Returns a mark's label, or null for a plain collection. */
    public @Nullable String label() {
      return data().label();
    }

    /** Returns whether the whole heap was collected. If not, "live" includes old garbage. */
    public boolean showsLiveness() {
      return data().showsLiveness();
    }

    /** Returns the heap bytes that were allocated before the collection and outlived it. */
    public Estimate liveBytes() {
      return liveBytes;
    }

    /**
     * Returns the live bytes of one of the profile's sites. It is empty where the point has kept
     * only its totals, as some do once tens of thousands of sites turn over.
     *
     * @throws NullPointerException if the site is null
     */
    public Optional<Estimate> liveBytes(Site site) {
      Objects.requireNonNull(site, "site is null; pass one of the profile's sites");
      return sum(site.resourceKind(), List.of(site));
    }

    /**
     * Returns the live bytes of a resource kind. It is empty as in {@link #liveBytes(Site)}.
     *
     * @throws NullPointerException if the kind is null
     * @throws IllegalArgumentException if it is empty
     */
    public Optional<Estimate> resourceLiveBytes(String kind) {
      String name = Checks.shortName(kind, "resource kind");
      return sum(name, profile.sitesOf(name));
    }

    /** Returns the heap bytes allocated so far: by the whole program, also in a view. */
    public Estimate allocatedBytes() {
      Doubt doubt = new Doubt(0, 0, 0, profile.health().biasAllowance());
      Tally allocated = data().allocated();
      double resolutionBytes = allocated.samples() == 0 ? profile.resolutionBytes() : 0;
      return Intervals.bytes(Amount.of(allocated), resolutionBytes, doubt);
    }

    /** Returns the most that {@link #liveBytes()} has been, up to and including this point. */
    public double highWaterBytes() {
      return highWaterBytes;
    }

    /**
     * Returns the memory that the whole process had in RAM, up to half a second earlier. It is
     * known only on Linux.
     */
    public OptionalLong residentBytes() {
      long bytes = data().resident().totalBytes();
      return bytes == 0 ? OptionalLong.empty() : OptionalLong.of(bytes);
    }

    private TimelineData.Point data() {
      return profile.history().points().get(index);
    }

    private Optional<Estimate> sum(@Nullable String kind, List<Site> sites) {
      return data().bySite()
          ? Optional.of(new Part(profile, kind, sites).liveBytes(index))
          : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Point point
          && data().equals(point.data())
          && liveBytes.equals(point.liveBytes);
    }

    @Override
    public int hashCode() {
      return data().hashCode();
    }

    @Override
    public String toString() {
      String mark = label() == null ? "" : " at " + label();
      return Units.bytes(liveBytes.value()) + " live after " + elapsed().toMillis() + " ms" + mark;
    }
  }

  /** Some sites of one kind. */
  private static final class Part {
    private final List<Span> spans;
    private final Doubt doubt;
    private final double resolutionBytes;

    Part(Profile profile, @Nullable String kind, List<Site> sites) {
      Usage usage = Usage.sum(sites);
      spans = profile.spansOf(sites);
      doubt = profile.doubt(kind, sites);
      resolutionBytes = Math.max(usage.resolutionBytes(doubt), usage.thinnedBytes());
    }

    Estimate liveBytes(int point) {
      TallyBuilder live = new TallyBuilder();
      for (Span span : spans) {
        if (span.covers(point)) {
          live.add(span.tally());
        }
      }
      return estimate(live.build());
    }

    Estimate estimate(Tally live) {
      return Intervals.bytes(Amount.of(live), resolutionBytes, doubt);
    }
  }

  private final List<Point> points;

  Timeline(Profile profile) {
    TimelineData timeline = profile.history();
    Part heap = new Part(profile, null, profile.sitesOf(null));
    boolean narrowed = profile.view().leavesOut();
    List<Point> shown = new ArrayList<>();
    double highWaterBytes = 0;
    for (int index = 0; index < timeline.points().size(); index++) {
      TimelineData.Point point = timeline.points().get(index);
      if (point.isTick()) {
        continue;
      }
      if (!narrowed) {
        shown.add(new Point(profile, index, heap.estimate(point.live()), point.highWaterBytes()));
      } else if (point.bySite()) {
        Estimate liveBytes = heap.liveBytes(index);
        highWaterBytes = Math.max(highWaterBytes, liveBytes.value());
        shown.add(new Point(profile, index, liveBytes, highWaterBytes));
      }
    }
    points = List.copyOf(shown);
  }

  /** Returns the points, oldest first. */
  public List<Point> points() {
    return points;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Timeline timeline && points.equals(timeline.points);
  }

  @Override
  public int hashCode() {
    return points.hashCode();
  }

  @Override
  public String toString() {
    return "Timeline of " + points.size() + " points";
  }
}
