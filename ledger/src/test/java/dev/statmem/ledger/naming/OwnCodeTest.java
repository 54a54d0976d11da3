package dev.statmem.ledger.naming;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.Arithmetic;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnCodeTest {
  /** Stacks are parted by semicolons, and begin at the outermost frame. */
  @ParameterizedTest
  @CsvSource({
    "org.springframework.Launcher.main com.shop.web.App.main org.odd.Lib.run; org.odd.Worker.run, com.shop",
    "java.lang.Thread.run org.apache.Valve.invoke io.micrometer.Filter.run com.shop.Cart.add, com.shop",
    "Main.main org.odd.Lib.run; java.lang.Thread.run shop.Cart.add, shop",
    "io.github.ann.Tool.run; uk.gov.Form.fill, io.github.ann uk.gov",
    "java.lang.Thread.run org.h2.Store.write, ''"
  })
  void guessesFromWhereStacksBegin(String stacks, String expected) {
    List<Site> sites = new ArrayList<>();
    for (String stack : stacks.split("; ", -1)) {
      List<Frame> frames = new ArrayList<>();
      for (String name : stack.split(" ", -1)) {
        int dot = name.lastIndexOf('.');
        frames.add(0, Frame.of(name.substring(0, dot), name.substring(dot + 1), null, 1));
      }
      SiteKey key = new SiteKey(frames, false, "Item", List.of(), null);
      sites.add(new Site(sites.size(), key, Usage.ZERO, List.of(), List.of()));
    }
    Health health = new HealthBuilder(Engine.JVMTI, "none").build();
    Run run = new Run("run", 0, 0, 0, false);
    Profile profile =
        new Profile(
            run,
            sites,
            0,
            Map.of(),
            health,
            TimelineData.EMPTY,
            Peak.NONE,
            List.of(),
            List.of(),
            SiteFilter.NONE,
            Arithmetic.INSTANCE);
    assertEquals(expected, String.join(" ", OwnCode.of(profile).packages()));
  }
}
