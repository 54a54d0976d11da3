package dev.statmem.ledger;

import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Timeline;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private final SimulatedProgram program = new SimulatedProgram(1, 0);

  @Test
  void pointsHoldLiveAllocatedAndHighWaterBytes() {
    int kept = program.site("Kept", "alice");
    int dropped = program.site("Dropped");
    int lease = program.site(new SiteKey(List.of(), false, "Lease", List.of(), "gpu"));
    program.allocate(kept, 1, 100);
    program.allocate(dropped, 1, 900);
    program.collect(false, null);
    program.free(dropped, 1);
    program.allocate(kept, 1, 100);
    program.allocate(lease, 1, 7);
    program.collect(true, "edit");
    Profile profile = program.profile();

    List<Timeline.Point> points = profile.timeline().points();
    assertEquals(Arrays.asList(null, "edit"), points.stream().map(Timeline.Point::label).toList());
    assertEquals(List.of(false, true), points.stream().map(Timeline.Point::showsLiveness).toList());
    assertEquals(Duration.ofSeconds(2), points.get(1).elapsed());
    assertFigures(profile, point -> point.liveBytes().value(), 1000, 200);
    assertFigures(profile, point -> point.allocatedBytes().value(), 1000, 1100);
    assertFigures(profile, Timeline.Point::highWaterBytes, 1000, 1000);
    Site largest = profile.sites().get(0);
    assertFigures(profile, point -> point.liveBytes(largest).orElseThrow().value(), 900, 0);
    assertFigures(profile, point -> point.resourceLiveBytes("gpu").orElseThrow().value(), 0, 7);
    assertFigures(profile.inRegion("alice"), point -> point.liveBytes().value(), 100, 200);
    assertFigures(profile.inRegion("alice"), Timeline.Point::highWaterBytes, 100, 200);
  }

  @Test
  void anObjectBornAfterTheCollectionIsNotLiveAtItsPoint() {
    program.allocate(program.site("Young"), 1, 100);
    program.ledger.collected(1, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
    program.mark();
    assertFigures(program.profile(), point -> point.liveBytes().value(), 0, 100);
  }

  @Property(tries = 10, seed = "5")
  void mergingNeverChangesThePointsThatStay(@ForAll long seed) {
    SimulatedProgram run = new SimulatedProgram(seed, 0);
    int site = run.site("Item");
    List<Integer> truth = new ArrayList<>();
    int objects = 0;
    for (int i = 0; i < 2000; i++) {
      objects = Math.max(1, objects + run.random.nextInt(-5, 6));
      run.resize(site, objects, 1);
      truth.add(objects);
      run.collect(run.random.nextInt(3) == 0, run.random.nextInt(20) == 0 ? "step" : null);
    }
    Profile profile = run.profile();
    List<Timeline.Point> points = profile.timeline().points();
    assertTrue(points.size() <= TimelineData.MAX_POINTS);
    assertEquals(2000, points.get(points.size() - 1).elapsed().toSeconds());
    for (Timeline.Point point : points) {
      double expected = truth.get((int) point.elapsed().toSeconds() - 1);
      assertEquals(expected, point.liveBytes().value());
      assertEquals(expected, point.liveBytes(profile.sites().get(0)).orElseThrow().value());
    }
  }

  @Test
  void marksOutlastCollectionsAndStillSpanTheRun() {
    for (int i = 0; i < 20_000; i++) {
      program.collect(i % 400 == 0, i % 400 == 0 ? "step" : null);
    }
    List<Timeline.Point> points = program.profile().timeline().points();
    assertEquals(50, points.stream().filter(point -> point.label() != null).count());
  }

  @Test
  void tenThousandSitesThatTurnOverStayBoundedAndStillGetAVerdict() {
    int sites = 10_000;
    int leak = program.site("Leak");
    for (int mark = 0; mark < 40; mark++) {
      for (int site = 1; site <= sites; site++) {
        program.free(mark == 0 ? program.site("Busy") : site, 1);
        program.allocate(site, 1, 100);
      }
      program.allocate(leak, 1, MB);
      program.mark();
    }
    Profile profile = program.profile();
    List<Timeline.Point> points = profile.timeline().points();
    assertTrue(profile.history().spans().size() <= 80_000 + sites + 40);
    assertEquals(40, points.size());
    Site leaking = profile.verdict().growingSites().get(0);
    assertEquals(1.0 * MB, profile.verdict().growth(leaking).orElseThrow().value());
    assertTrue(points.stream().anyMatch(point -> point.liveBytes(leaking).isEmpty()));
  }

  private static void assertFigures(
      Profile profile, ToDoubleFunction<Timeline.Point> figure, double... expected) {
    assertEquals(
        Arrays.toString(expected),
        Arrays.toString(profile.timeline().points().stream().mapToDouble(figure).toArray()));
  }
}
