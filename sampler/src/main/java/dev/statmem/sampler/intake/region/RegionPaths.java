package dev.statmem.sampler.intake.region;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Checks;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Interns region names and paths, within caps. Threads that race may each pass a cap by one entry,
 * which is the price of taking no lock.
 */
final class RegionPaths {
  private static final int MAX_NAMES = 10_000;
  private static final int MAX_TUNED_NAMES = 1_000;
  private static final int MAX_PATHS = 20_000;
  private static final int MAX_NAMES_IN_PATH = 32;

  private final Map<String, RegionName> names = new ConcurrentHashMap<>();
  private final Map<String, RegionName> tuned = new ConcurrentHashMap<>();
  private final RegionName overflow = new RegionName(SiteKey.OTHER_REGIONS, false);
  private final AtomicInteger paths = new AtomicInteger();
  private final Counters counters;

  RegionPaths(Set<String> chosen, Counters counters) {
    this.counters = counters;
    for (String name : chosen) {
      names.put(Checks.shorten(name), new RegionName(Checks.shorten(name), true));
    }
  }

  /** Returns the path with one more region. A name that is already open adds nothing. */
  RegionPath child(RegionPath path, String fullName) {
    String text = Checks.shorten(fullName);
    RegionPath known = path.children.get(text);
    if (known != null) {
      return known;
    }
    RegionName name = name(text, MAX_NAMES);
    boolean repeated = path.names().contains(text);
    // A region that the user has set up keeps its name for as long as possible.
    int pathLimit =
        name != null && (name.chosen || tuned.containsKey(text)) ? 2 * MAX_PATHS : MAX_PATHS;
    if (name == null || paths.get() >= pathLimit) {
      return repeated ? path : overflow(path);
    }
    if (!repeated && path.parent != null && path.names().size() >= MAX_NAMES_IN_PATH) {
      counters.increment(Counter.REGION_OVERFLOWS);
      return child(path.parent, text);
    }
    return link(path, name, repeated);
  }

  private RegionPath overflow(RegionPath path) {
    counters.increment(Counter.REGION_OVERFLOWS);
    RegionPath known = path.children.get(overflow.text);
    return known != null ? known : link(path, overflow, path.names().contains(overflow.text));
  }

  private RegionPath link(RegionPath path, RegionName name, boolean repeated) {
    paths.incrementAndGet();
    RegionPath child = repeated ? path : new RegionPath(path, name);
    RegionPath raced = path.children.putIfAbsent(name.text, child);
    return raced == null ? child : raced;
  }

  private @Nullable RegionName name(String text, int limit) {
    RegionName name = names.get(text);
    if (name == null && names.size() < limit) {
      names.putIfAbsent(text, new RegionName(text, false));
      name = names.get(text);
    }
    return name;
  }

  synchronized void setInterval(String text, long meanBytes) {
    RegionName name =
        name(text, meanBytes == IntervalControl.NONE ? 0 : MAX_NAMES + MAX_TUNED_NAMES);
    if (meanBytes == IntervalControl.NONE) {
      tuned.remove(text);
    } else if (name == null) {
      throw new IllegalStateException(
          "Region '"
              + text
              + "' can't get an interval: this sampler has seen "
              + names.size()
              + " region names. Use fewer, constant names.");
    } else {
      tuned.put(text, name);
    }
    if (name != null) {
      name.intervalBytes = meanBytes;
    }
  }

  Map<String, Long> entries() {
    Map<String, Long> entries = new HashMap<>();
    for (RegionName name : names.values()) {
      entries.put(name.text, name.entries.sum());
    }
    entries.put(overflow.text, entries.getOrDefault(overflow.text, 0L) + overflow.entries.sum());
    return entries;
  }

  Map<String, Long> intervals() {
    Map<String, Long> intervals = new HashMap<>();
    tuned.forEach((text, name) -> intervals.put(text, name.intervalBytes));
    intervals.values().removeIf(bytes -> bytes == IntervalControl.NONE);
    return intervals;
  }
}
