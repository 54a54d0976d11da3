package dev.statmem.internal.model.growth;

import dev.statmem.Frame;
import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Units;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Words a verdict: what follows the name of its kind, on one line. */
public final class Headline {
  private static final int MAX_KINDS = 3;
  private static final List<String> JDK_PACKAGES = List.of("java.", "javax.", "jdk.", "sun.");

  private Headline() {}

  public static String inconclusive(ProfileData profile) {
    return Objects.requireNonNullElse(
        Obstacles.find(profile, Axis.of(profile.timeline().points())), Obstacles.OUTDATED);
  }

  public static String growing(Growth growth) {
    List<SiteData> sites = growth.growingSites();
    if (!sites.isEmpty()) {
      int others = sites.size() - 1;
      return pace(growth, growth.ofSite(sites.get(0)))
          + " in "
          + name(sites.get(0).key())
          + (others == 0 ? "" : ", and " + others + (others == 1 ? " more site" : " more sites"))
          + ".";
    }
    if (!growth.growingRegions().isEmpty()) {
      String region = growth.growingRegions().get(0);
      return pace(growth, growth.ofRegion(region))
          + " in region "
          + printable(region)
          + spread(growth, growth.sitesOfRegion(region));
    }
    String total = growth.growingTotals().get(0);
    return pace(growth, growth.ofTotal(total))
        + " in "
        + name(total)
        + spread(growth, growth.sitesOfTotal(total));
  }

  public static String shrinking(Growth growth) {
    String total = growth.shrinkingTotals().get(0);
    return pace(growth, growth.ofTotal(total)) + " in " + name(total) + ", and no site grows.";
  }

  public static String steady(Growth growth) {
    StringBuilder line = new StringBuilder("no growth found; can't rule out ");
    List<String> totals = growth.totals();
    for (int i = 0; i < Math.min(totals.size(), 1 + MAX_KINDS); i++) {
      double mostBytes = Math.max(0, growth.ofTotal(totals.get(i)).high());
      line.append(i == 0 ? "" : ", ").append(Units.bytes(mostBytes)).append(unit(growth));
      line.append(" in ").append(name(totals.get(i)));
    }
    return line.append('.').toString();
  }

  private static String spread(Growth growth, List<SiteData> sites) {
    return "; no site stands out, but the fastest is " + name(growth.fastest(sites).key()) + ".";
  }

  private static String pace(Growth growth, Bounds pace) {
    String range = " (" + Units.bytes(pace.low()) + " to " + Units.bytes(pace.high()) + ")";
    return Units.bytes(pace.value()) + unit(growth) + (pace.low() < pace.high() ? range : "");
  }

  private static String unit(Growth growth) {
    return growth.perMark() ? " per mark" : " per minute";
  }

  private static String name(String total) {
    return total.equals(ProfileData.HEAP) ? "the heap" : "resource " + printable(total);
  }

  /** Names the innermost frame outside the JDK, since that is the code that the reader can mend. */
  private static String name(SiteKey key) {
    String what = key.resourceKind() == null ? key.type() : "resource " + key.resourceKind();
    List<Frame> stack = key.stack();
    if (stack.isEmpty()) {
      return printable(what);
    }
    Frame own =
        stack.stream()
            .filter(frame -> JDK_PACKAGES.stream().noneMatch(frame.className()::startsWith))
            .findFirst()
            .orElse(stack.get(0));
    return printable(what + " from " + own);
  }

  /** Escapes what would break the line or drive a terminal. */
  private static String printable(String text) {
    StringBuilder safe = new StringBuilder();
    text.codePoints()
        .forEach(
            c -> {
              switch (Character.getType(c)) {
                case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR ->
                    safe.append(String.format(Locale.ROOT, "\\u%04x", c));
                default -> safe.appendCodePoint(c);
              }
            });
    return safe.toString();
  }
}
