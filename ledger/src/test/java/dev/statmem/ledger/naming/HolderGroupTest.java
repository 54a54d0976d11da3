package dev.statmem.ledger.naming;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Holder;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HolderGroupTest {
  private final List<Site> sites = new ArrayList<>();

  private void hold(int bytes, String path) {
    Holder holder =
        new Holder(List.of(path.split(" -> ", -1)), false, new Tally(1, bytes, 1, 0, 0, 0));
    SiteKey key = new SiteKey(List.of(), false, "Item", List.of(), null);
    sites.add(new Site(sites.size(), key, Usage.ZERO, List.of(), List.of(holder)));
  }

  private List<String> groups() {
    return HolderGroup.of(sites).stream()
        .map(group -> (int) group.bytes() + " " + group.text())
        .toList();
  }

  @Test
  void sitesInOneCollectionAddUpAndTheLargestSumComesFirst() {
    hold(50, "static A.buffer");
    hold(30, "static A.users -> HashMap -> User.name");
    hold(20, "static A.users -> HashMap -> User.roles -> ArrayList");
    hold(10, "static A.users -> HashMap");
    assertEquals(List.of("60 static A.users -> HashMap", "50 static A.buffer"), groups());
  }

  @Test
  void aCollectionThatOnlyLeadsToAnotherIsLookedThrough() {
    String all = "static Metrics.global -> HashSet";
    hold(40, all + " -> Registry.meters -> HashMap -> Meter.id");
    hold(40, all + " -> Registry.meters -> HashMap -> Meter.counts -> long[]");
    hold(5, all + " -> Registry.meters -> HashMap");
    hold(7, all + " -> Registry.config");
    hold(1, all);
    assertEquals(List.of("85 " + all + " -> Registry.meters -> HashMap", "8 " + all), groups());
  }
}
