package dev.statmem.ledger.naming;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemarksTest {
  private static SiteRow site(Ledger ledger, String type) {
    List<Frame> stack = List.of(Frame.of("Shop", "run", "Shop.java", 1));
    return ledger.addSite(new SiteKey(stack, false, type, List.of(), null));
  }

  private static List<String> marked(Engine engine) {
    Ledger ledger = new Ledger("run", 0);
    ledger.death(ledger.birth(site(ledger, "Point"), 24, 0.01, 2_400));
    ledger.death(ledger.birth(site(ledger, "byte[]"), 4_096, 0.8, 2_400));
    ledger.survival(ledger.birth(site(ledger, "Order"), 24, 0.01, 2_400));
    Profile profile = ledger.snapshot(1, new HealthBuilder(engine, "JVM").build());
    return profile.rows().stream()
        .filter(site -> Remarks.aside(profile, site).contains("the JIT might remove"))
        .map(site -> site.type())
        .toList();
  }

  @Test
  void onlyTheBytecodeEnginesSmallGarbageMayBeOfOurMaking() {
    assertEquals(List.of("Point"), marked(Engine.BYTECODE));
    assertEquals(List.of(), marked(Engine.JVMTI));
  }
}
