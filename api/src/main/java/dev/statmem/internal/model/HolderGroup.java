package dev.statmem.internal.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one structure holds, whichever sites allocated it.
 *
 * @param path the links that all its parts share
 */
public record HolderGroup(List<String> path, boolean soft, Tally live, List<Part> parts) {
  /** One holder of one site. */
  public record Part(SiteData site, HolderData holder) {}

  private record Key(List<String> start, boolean soft) {}

  /** Groups the holders that lead through the same collection, and puts the largest first. */
  public static List<HolderGroup> of(List<SiteData> sites) {
    Map<Key, List<Part>> byStart = new LinkedHashMap<>();
    for (SiteData site : sites) {
      for (HolderData holder : site.holders()) {
        byStart
            .computeIfAbsent(new Key(start(holder.path()), holder.soft()), key -> new ArrayList<>())
            .add(new Part(site, holder));
      }
    }
    List<HolderGroup> groups = new ArrayList<>();
    byStart.forEach((key, parts) -> groups.add(sum(parts, key.soft)));
    groups.sort(Comparator.comparingDouble(group -> -group.live.bytes()));
    return groups;
  }

  /** Returns the links up to the first collection or array that follows any folded ones. */
  private static List<String> start(List<String> path) {
    int folded =
        Math.max(
            path.lastIndexOf(HolderData.FRAMEWORK_LINK), path.lastIndexOf(HolderData.BEANS_LINK));
    for (int i = Math.max(folded, 0) + 1; i < path.size(); i++) {
      if (!path.get(i).contains(".") && !path.get(i).contains(" ")) {
        return path.subList(0, i + 1);
      }
    }
    return path;
  }

  private static HolderGroup sum(List<Part> parts, boolean soft) {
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
    return new HolderGroup(List.copyOf(shared), soft, live.build(), List.copyOf(parts));
  }

  /** Returns the path as {@code Holder} prints one. */
  public String text() {
    return HolderData.text(path, soft);
  }
}
