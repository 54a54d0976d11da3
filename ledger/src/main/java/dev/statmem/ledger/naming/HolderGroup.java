package dev.statmem.ledger.naming;

import dev.statmem.Holder;
import dev.statmem.Site;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one structure holds, whichever sites allocated it.
 *
 * @param path the links that all its parts share
 */
public record HolderGroup(List<String> path, boolean soft, Tally live, List<Part> parts) {
  /** One holder of one site. */
  public record Part(Site site, Holder holder) {}

  /** The link that stands for a run of a container's own fields. */
  public static final String FRAMEWORK_LINK = "(framework)";

  /** The link that stands for the way from a root to one of Spring's beans. */
  public static final String BEANS_LINK = "(Spring beans)";

  /** The whole path of a site's holders beyond the largest. */
  public static final String OTHERS_LINK = "(other holders)";

  private static final Comparator<HolderGroup> LARGEST_FIRST =
      Comparator.comparingDouble(group -> -group.bytes());

  /**
   * Groups the holders that lead through the same collection, and puts those first that hold most
   * by themselves. Where most of a group lies in one collection further on, as in a registry of
   * registries, that is a group of its own.
   */
  public static List<HolderGroup> of(List<Site> sites) {
    List<Part> parts = new ArrayList<>();
    for (Site site : sites) {
      site.holders().forEach(holder -> parts.add(new Part(site, holder)));
    }
    List<HolderGroup> groups = new ArrayList<>();
    for (HolderGroup outer : byCollection(parts, 1)) {
      HolderGroup group = outer;
      for (int depth = 2; ; depth++) {
        List<HolderGroup> inner = byCollection(group.parts, depth);
        HolderGroup largest = inner.get(0);
        if (collectionEnd(largest.path, depth) < 0 || 2 * largest.bytes() < group.bytes()) {
          break;
        }
        if (inner.size() > 1) {
          groups.add(sum(inner.stream().skip(1).flatMap(rest -> rest.parts.stream()).toList()));
        }
        group = largest;
      }
      groups.add(group);
    }
    groups.sort(Comparator.comparingDouble(group -> -group.ownBytes()));
    return groups;
  }

  private static List<HolderGroup> byCollection(List<Part> parts, int depth) {
    Map<String, List<Part>> byStart = new LinkedHashMap<>();
    for (Part part : parts) {
      List<String> path = part.holder.path();
      int end = collectionEnd(path, depth);
      String start =
          new Holder(end < 0 ? path : path.subList(0, end), part.holder.softlyHeld(), Tally.ZERO)
              .toString();
      byStart.computeIfAbsent(start, unused -> new ArrayList<>()).add(part);
    }
    return byStart.values().stream().map(HolderGroup::sum).sorted(LARGEST_FIRST).toList();
  }

  /** Returns the index after a path's nth collection or array, from any folded links on, or -1. */
  private static int collectionEnd(List<String> path, int nth) {
    int folded = Math.max(path.lastIndexOf(FRAMEWORK_LINK), path.lastIndexOf(BEANS_LINK));
    int seen = 0;
    for (int i = Math.max(folded, 0) + 1; i < path.size(); i++) {
      if (!path.get(i).contains(".") && !path.get(i).contains(" ") && ++seen == nth) {
        return i + 1;
      }
    }
    return -1;
  }

  private static HolderGroup sum(List<Part> parts) {
    List<String> shared = parts.get(0).holder.path();
    TallyBuilder live = new TallyBuilder();
    for (Part part : parts) {
      List<String> path = part.holder.path();
      int same = 0;
      while (same < Math.min(shared.size(), path.size())
          && shared.get(same).equals(path.get(same))) {
        same++;
      }
      shared = shared.subList(0, same);
      live.add(part.holder.live());
    }
    return new HolderGroup(
        List.copyOf(shared), parts.get(0).holder.softlyHeld(), live.build(), List.copyOf(parts));
  }

  /**
   * Returns the sites whose bytes mostly belong to a soft cache: its values, and the keys and
   * entries in the same collection, which it drops with them. Entries that outweigh the values have
   * been left behind, and are a leak like any other.
   */
  public static Set<Long> softSites(Map<Long, List<Holder>> bySite) {
    List<Holder> all = bySite.values().stream().flatMap(List::stream).toList();
    List<List<String>> caches =
        all.stream()
            .filter(Holder::softlyHeld)
            .map(HolderGroup::cacheOf)
            .distinct()
            .filter(
                cache ->
                    !cache.isEmpty()
                        && isMostly(
                            Holder::softlyHeld,
                            all.stream().filter(holder -> leadsThrough(holder, cache)).toList()))
            .toList();
    Predicate<Holder> soft =
        holder ->
            holder.softlyHeld() || caches.stream().anyMatch(cache -> leadsThrough(holder, cache));
    return bySite.entrySet().stream()
        .filter(site -> isMostly(soft, site.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Returns a soft holder's path up to the last collection before its reference, if it has one. */
  private static List<String> cacheOf(Holder holder) {
    List<String> strong =
        holder.path().stream().takeWhile(link -> !link.endsWith(".referent")).toList();
    int end = 0;
    for (int nth = 1; collectionEnd(strong, nth) > 0; nth++) {
      end = collectionEnd(strong, nth);
    }
    return strong.subList(0, end);
  }

  private static boolean leadsThrough(Holder holder, List<String> start) {
    return Collections.indexOfSubList(holder.path(), start) == 0;
  }

  private static boolean isMostly(Predicate<Holder> test, List<Holder> holders) {
    return holders.stream()
            .mapToDouble(holder -> (test.test(holder) ? 1 : -1) * holder.live().bytes())
            .sum()
        > 0;
  }

  public Holder asHolder(Doubt doubt) {
    return new Holder(path, soft, live, cut(), doubt);
  }

  /** Returns the cut of most of its bytes. A view may join holders that the search did not. */
  public @Nullable Cut cut() {
    Map<Cut, Double> byCut = new HashMap<>();
    for (Part part : parts) {
      Cut cut = part.holder.clearing();
      if (cut != null && 2 * byCut.merge(cut, part.holder.live().bytes(), Double::sum) > bytes()) {
        return cut;
      }
    }
    return null;
  }

  /**
   * Leaves out what its cut would free of other holders', and most of what others hold too. Some of
   * that counts, or a large cache whose entries are also on a list would come last.
   */
  private double ownBytes() {
    Cut cut = cut();
    return cut == null ? bytes() : Math.min(bytes(), Math.max(cut.freed().bytes(), bytes() / 8));
  }

  /** Returns the resource kind, or null for the heap. */
  public @Nullable String kind() {
    return parts.get(0).site.resourceKind();
  }

  public double bytes() {
    return live.bytes();
  }

  /** Returns the path as {@code Holder} prints one. */
  public String text() {
    return asHolder(Doubt.NONE).toString();
  }
}
