package dev.statmem.sampler.holders;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Finds short paths from GC roots to objects. */
public final class HolderSearch {
  /** The links from a root to an object, as {@code Holder.path()} shows them. */
  public record RootPath(List<String> links, boolean soft) {}

  /**
   * What a search found.
   *
   * @param paths by the target's index; a target that was not reached has none
   * @param notes sentences for the profile's health, such as why the search stopped early
   */
  public record Result(Map<Integer, RootPath> paths, List<String> notes) {}

  private HolderSearch() {}

  /** Searches for the referents of weak references, on the calling thread. It never throws. */
  public static Result find(
      List<? extends Reference<?>> targets, Duration pause, long nativeMemoryBytes) {
    return new Result(Map.of(), List.of("This build has no holder search."));
  }
}
