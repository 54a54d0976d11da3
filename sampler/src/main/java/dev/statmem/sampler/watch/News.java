package dev.statmem.sampler.watch;

import dev.statmem.Frame;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Finding;
import dev.statmem.ledger.verdict.Growth.Family;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.ledger.verdict.Unexplained;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows the verdict from look to look, and tells what is new. It belongs to the watch's thread.
 */
final class News {
  /** Most programs have started by then, unless they still load many classes. */
  private static final long START_NANOS = 10_000_000_000L;

  private static final double STARTING_CLASS_SHARE = 0.05;

  /** With no verdict, a line that has gained this share of the heap is worth a profile too. */
  private static final double SUSPECT_SHARE = 1.0 / 16;

  /**
   * What a profile blames.
   *
   * @param lines all that it names, since those that grow alike take turns to lead
   */
  private record Culprit(
      @Nullable Frame line, Set<Frame> lines, double bytes, boolean growing, boolean confirmed) {
    boolean outdates(@Nullable Culprit earlier) {
      return earlier == null
          || (line != null && !earlier.lines.contains(line))
          || bytes >= 2 * earlier.bytes
          || growing != earlier.growing;
    }
  }

  private @Nullable Culprit current;
  private @Nullable Culprit told;
  private @Nullable Culprit searched;
  private boolean cleared;
  private boolean starting = true;
  private boolean boots;
  private long growingSinceNanos;
  private long loadedClasses;

  /** Takes a verdict in. */
  void note(Judgement judgement, long nowNanos, long heapLimitBytes) {
    long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    Finding leading = judgement.leading();
    boolean leaksClasses = leading != null && OffHeap.CLASS.equals(leading.kind());
    boolean loadsMany = !leaksClasses && loaded > (1 + STARTING_CLASS_SHARE) * loadedClasses;
    starting &= nowNanos < START_NANOS || loadsMany;
    boots = starting && loadsMany;
    loadedClasses = loaded;
    growingSinceNanos = leading != null && isGrowing() ? growingSinceNanos : nowNanos;
    Finding found =
        leading != null
            ? leading
            : judgement.suspects().stream()
                .filter(suspect -> suspect.risenBytes() > SUSPECT_SHARE * heapLimitBytes)
                .findFirst()
                .orElse(null);
    cleared = found == null && judgement.growth() != null;
    searched = cleared ? null : searched;
    Unexplained rest = judgement.unexplained();
    current =
        found == null
            ? rest == null
                ? null
                : new Culprit(
                    null, Set.of(), rest.bytesPerMinute() * rest.seconds() / 60, false, false)
            : new Culprit(
                lineOf(found, judgement),
                Stream.of(
                        List.of(found),
                        judgement.growing(Family.SITE),
                        judgement.growing(Family.LINE))
                    .flatMap(List::stream)
                    .map(one -> lineOf(one, judgement))
                    .filter(Objects::nonNull)
                    .collect(Collectors.toSet()),
                found.lastBytes(),
                leading != null,
                hasLasted(nowNanos) && !starting);
  }

  private static @Nullable Frame lineOf(Finding found, Judgement judgement) {
    return found.sites().isEmpty()
        ? null
        : judgement.ownCode().namingFrame(found.sites().get(0).key().stack());
  }

  Schedule.Found found() {
    if (isGrowing()) {
      return isConfirmed() ? Schedule.Found.LEAK : Schedule.Found.NEW_LEAK;
    }
    return cleared ? Schedule.Found.NO_LEAK : Schedule.Found.NO_VERDICT;
  }

  boolean isGrowing() {
    return current != null && current.growing;
  }

  /** Returns whether it has been GROWING for a period, as a spike is not. */
  boolean hasLasted(long nowNanos) {
    return nowNanos - growingSinceNanos >= Schedule.PERIOD_NANOS;
  }

  boolean isConfirmed() {
    return current != null && current.confirmed;
  }

  /**
   * Returns whether a leak has no holders yet, or has doubled since, and takes that as done. A
   * framework grows while it boots, and searches then would use up the budget for nothing.
   */
  boolean takeSearch() {
    boolean due = !boots && current != null && current.growing && current.outdates(searched);
    searched = due ? current : searched;
    return due;
  }

  /**
   * Returns whether the listeners' last profile is out of date. One that only suspected a line
   * claimed nothing, and may be all that the line's next jump leaves.
   */
  boolean isUntold() {
    return current == null
        ? cleared && told != null && told.growing
        : told == null || current.outdates(told) || (current.confirmed && !told.confirmed);
  }

  void told() {
    told = current;
  }
}
