package dev.statmem.ledger.verdict;

import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Growth.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The process's resident size at the last reading, in parts that add up to it.
 *
 * @param limitBytes the container's, or 0
 */
public record ProcessParts(long totalBytes, long limitBytes, List<Part> parts) {
  /** Its detail may be empty. */
  public record Part(String name, double bytes, String detail, boolean grows) {}

  /** Returns null where the size is unknown, and for a view that may lack a kind's sites. */
  public static @Nullable ProcessParts of(Judgement judgement) {
    Profile profile = judgement.profile;
    List<Point> points = profile.history().points();
    Resident now = points.isEmpty() ? Resident.NONE : points.get(points.size() - 1).resident();
    if (now.totalBytes() == 0 || profile.view().leavesOut() || profile.run().derived()) {
      return null;
    }
    Resident.Counts counts = now.counts();
    List<Part> parts = new ArrayList<>();
    parts.add(new Part("heap", (double) now.heapBytes(), "in use or not", grows(judgement, null)));
    if (counts.threads() > 0) {
      long metaspaceBytes = Math.min(counts.metaspaceBytes(), now.codeBytes());
      long limitBytes = counts.metaspaceLimitBytes();
      String limit = limitBytes == 0 ? "" : "of at most " + Units.bytes((double) limitBytes);
      parts.add(
          new Part("metaspace", (double) metaspaceBytes, limit, grows(judgement, OffHeap.CLASS)));
      parts.add(new Part("code cache", (double) (now.codeBytes() - metaspaceBytes), "", false));
      String stacks = "the stacks of " + counts.threads();
      parts.add(
          new Part("threads", (double) now.stackBytes(), stacks, grows(judgement, OffHeap.THREAD)));
    } else {
      parts.add(new Part("metaspace and code cache", (double) now.codeBytes(), "", false));
    }
    parts.add(
        new Part("mapped files", (double) now.fileBytes(), "the system can take them back", false));
    double restBytes = now.totalBytes() - parts.stream().mapToDouble(Part::bytes).sum();
    for (String kind : OffHeap.NATIVE_KINDS) {
      // What has been taken and never touched is not resident.
      double bytes = Math.min(restBytes, Usage.sum(profile.sitesOf(kind)).live().bytes());
      if (bytes > 0) {
        parts.add(new Part(kind, bytes, "sampled", grows(judgement, kind)));
        restBytes -= bytes;
      }
    }
    parts.add(
        new Part(
            "unexplained",
            Math.max(0, restBytes),
            "the collector, the compilers, native code",
            judgement.unexplained() != null));
    return new ProcessParts(now.totalBytes(), now.limitBytes(), List.copyOf(parts));
  }

  private static boolean grows(Judgement judgement, @Nullable String kind) {
    return Stream.of(Family.values())
        .flatMap(family -> judgement.growing(family).stream())
        .anyMatch(rise -> Objects.equals(rise.kind(), kind));
  }
}
