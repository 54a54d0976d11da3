package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.OwnCode;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.growth.Obstacles.Obstacle;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The raw form of {@code Verdict}: it chooses the evidence, and weighs what the tests find. */
public final class Judgement {
  /** The part that is judged, without the timeline's ticks. */
  private final ProfileData profile;

  private final OwnCode own;
  private final @Nullable FullHeap full;
  private final @Nullable Growth growth;
  private final @Nullable Obstacle obstacle;
  private final List<Suspect> suspects;
  private final @Nullable Uncollected uncollected;
  private final @Nullable Unexplained unexplained;

  /** Judges a profile, or only its last part if the heap has been level since it grew. */
  public static Judgement of(ProfileData withTicks) {
    ProfileData profile = withTicks.withoutTicks();
    Judgement whole =
        new Judgement(FullHeap.withOriginIfShort(profile), withTicks, OwnCode.of(profile));
    Growth found = whole.growth;
    if (found == null || !found.grows() || (whole.full != null && whole.full.ranOut())) {
      return whole;
    }
    Point level = Plateau.start(whole.profile, found);
    return level == null
        ? whole
        : new Judgement(profile.from(level.timeNanos()), withTicks, whole.own);
  }

  private Judgement(ProfileData profile, ProfileData withTicks, OwnCode own) {
    this.profile = profile;
    this.own = own;
    boolean tracking = profile.health().liveTracking();
    full = tracking ? FullHeap.of(profile) : null;
    Growth found = full == null ? null : riseToTheLimit(full);
    Obstacle reason = null;
    if (found == null) {
      Axis axis = Axis.of(profile.timeline().points());
      reason = Obstacles.beforeTests(profile, axis);
      if (reason == null) {
        found = new Growth(profile, axis, own);
        boolean ranOut = full != null && full.ranOut() && !found.grows();
        reason = ranOut ? Obstacles.ranOut(profile) : Obstacles.afterTests(profile, found);
      }
    }
    obstacle = reason;
    growth = reason == null ? found : null;
    suspects = reason == null ? List.of() : Suspect.since(profile, own, reason.suspectsFrom());
    uncollected = reason == null || !tracking ? null : Uncollected.of(withTicks, own);
    unexplained = tracking ? Unexplained.of(withTicks) : null;
  }

  private @Nullable Growth riseToTheLimit(FullHeap limit) {
    for (boolean byWork : new boolean[] {true, false}) {
      Axis axis = Axis.endingAt(profile.timeline().points(), limit.point(), byWork);
      if (!axis.canBeJudged()
          || (!limit.ranOut() && !axis.perMark() && Staleness.isOverdue(profile, axis))) {
        return null;
      }
      Growth rise = new Growth(profile, axis, own);
      if (rise.grows()) {
        return rise;
      }
    }
    return null;
  }

  /** Returns the tests' results, or null if there is no verdict. */
  public @Nullable Growth growth() {
    return uncollected != null && uncollected.certain() ? uncollected.growth() : growth;
  }

  /** Returns the rise of the resident size that nothing explains, or null. */
  public @Nullable Unexplained unexplained() {
    return unexplained;
  }

  public OwnCode ownCode() {
    return own;
  }

  /** Returns what may be growing if there is no verdict, most first. */
  public List<Suspect> suspects() {
    return growth() == null ? suspects : List.of();
  }

  /** Returns the latest point that shows liveness, or null. */
  public @Nullable Point latestEvidence() {
    List<Point> points = profile.timeline().points();
    for (int i = points.size() - 1; i >= 0; i--) {
      if (points.get(i).showsLiveness()) {
        return points.get(i);
      }
    }
    return null;
  }

  /**
   * Returns the seconds from the latest evidence until a growing heap is full, if that is known.
   */
  public OptionalDouble secondsUntilFull() {
    Point latest = latestEvidence();
    double bytesPerSecond = growth == null ? 0 : growth.heapBytesPerSecond();
    if (latest == null || !(bytesPerSecond > 0)) {
      return OptionalDouble.empty();
    }
    if (full != null && full.ranOut()) {
      return OptionalDouble.of(0);
    }
    HeapUse use = full != null ? full.use() : latest.heap();
    return use.limitBytes() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.max(0, use.limitBytes() - use.usedBytes()) / bytesPerSecond);
  }

  /** Returns what follows the name of the verdict's kind, on one line. */
  public String reason() {
    Headline line = new Headline(profile, own);
    if (uncollected != null && uncollected.certain()) {
      line.outsideTheHeap(uncollected.growth());
    } else if (obstacle != null) {
      line.inconclusive(obstacle.reason(), suspects);
      if (uncollected != null) {
        line.resources(uncollected.growth());
      }
    } else if (growth != null) {
      line.concluded(growth);
    }
    line.room(full, secondsUntilFull());
    line.forgottenBuffers();
    line.resident(unexplained);
    return line.finish();
  }
}
