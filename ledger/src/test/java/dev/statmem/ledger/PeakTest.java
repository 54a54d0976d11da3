package dev.statmem.ledger;

import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Profile;
import dev.statmem.internal.model.SiteKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PeakTest {
  private final SimulatedProgram program = new SimulatedProgram(1, 0);

  private static double bytesOf(Profile profile, String type) {
    return profile.filter(site -> site.type().equals(type)).atPeak().heap().liveBytes().value();
  }

  @Test
  void garbageThatOnlyYoungCollectionsHaveMetMakesNoPeak() {
    int first = program.site("First", "load");
    int second = program.site("Second");
    program.resize(first, 30, MB);
    program.collect(true, null);
    program.resize(second, 20, MB);
    program.collect(false, null);
    program.resize(first, 0, MB);
    program.collect(true, null);

    Profile profile = program.profile();
    assertEquals(30.0 * MB, profile.atPeak().heap().liveBytes().value());
    assertEquals(30, profile.inRegion("load").atPeak().heap().liveObjects().value());
    assertEquals(0, bytesOf(profile, "Second"));
    assertEquals(Optional.of(Instant.ofEpochSecond(1)), profile.peakTime());
    assertEquals(profile.atPeak(), profile.atPeak().atPeak());
    assertEquals(Optional.empty(), program.profile().since(profile).peakTime());
  }

  @Test
  void itKeepsItsSitesThroughMergedPointsAndAFullTable() {
    Ledger ledger = program.ledger;
    SiteTable sites = new SiteTable(ledger, 64);
    for (int i = 0; i < 2_000; i++) {
      SiteRow row = sites.rowOf(new SiteKey(List.of(), false, "Type" + i, List.of(), null));
      Entry entry = ledger.birth(row, i == 7 ? 90 * MB : MB, 1, 0);
      ledger.survival(entry);
      program.collect(true, null);
      ledger.death(entry);
    }
    assertEquals(90.0 * MB, bytesOf(program.profile(), "Type7"));
  }
}
