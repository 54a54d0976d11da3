package dev.statmem.internal.model.growth;

import dev.statmem.Frame;
import dev.statmem.internal.model.OwnCode;
import dev.statmem.internal.model.SiteData;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The sites of one kind whose stacks are named by the same frame. The heap's kind is null. */
public record Line(Frame frame, @Nullable String kind, List<SiteData> sites) {
  private record Key(Frame frame, @Nullable String kind) {}

  /** Leaves out the sites that have no stack. */
  static List<Line> of(List<SiteData> sites, OwnCode own) {
    Map<Key, List<SiteData>> grouped = new LinkedHashMap<>();
    for (SiteData site : sites) {
      Frame frame = own.namingFrame(site.key().stack());
      if (frame != null) {
        grouped
            .computeIfAbsent(new Key(frame, site.key().resourceKind()), key -> new ArrayList<>())
            .add(site);
      }
    }
    List<Line> lines = new ArrayList<>();
    grouped.forEach((key, rows) -> lines.add(new Line(key.frame, key.kind, List.copyOf(rows))));
    return lines;
  }
}
