package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A list of nested regions. Each exists once, so entering a known region builds nothing. */
public final class RegionPath {
  /** No two paths have the same id, even in different runs, except that all roots have 0. */
  private static final AtomicInteger IDS = new AtomicInteger();

  private final boolean sampled;
  private final List<String> names;
  final int id;
  final @Nullable RegionPath parent;
  final @Nullable RegionName name;
  final ConcurrentMap<String, RegionPath> children = new ConcurrentHashMap<>(2);

  /** Makes the path of no regions. */
  RegionPath(boolean sampled) {
    this.id = 0;
    this.sampled = sampled;
    this.names = List.of();
    this.parent = null;
    this.name = null;
  }

  RegionPath(RegionPath parent, RegionName name) {
    List<String> all = new ArrayList<>(parent.names);
    all.add(name.text);
    this.id = IDS.incrementAndGet();
    this.sampled = parent.sampled || name.chosen;
    this.names = List.copyOf(all);
    this.parent = parent;
    this.name = name;
  }

  public int id() {
    return id;
  }

  /** Returns the names, outermost first. */
  public List<String> names() {
    return names;
  }

  /** Returns false if the sampler keeps only other regions. */
  public boolean isSampled() {
    return sampled;
  }

  /** Returns the interval of the innermost region that has one, or {@link IntervalControl#NONE}. */
  public long intervalBytes() {
    long bytes = IntervalControl.NONE;
    for (RegionPath path = this;
        path != null && bytes == IntervalControl.NONE;
        path = path.parent) {
      bytes = path.ownIntervalBytes();
    }
    return bytes;
  }

  public long finestIntervalBytes() {
    long bytes = IntervalControl.NONE;
    for (RegionPath path = this; path != null; path = path.parent) {
      bytes = Math.min(bytes, path.ownIntervalBytes());
    }
    return bytes;
  }

  private long ownIntervalBytes() {
    return name == null ? IntervalControl.NONE : name.intervalBytes;
  }
}
