package dev.statmem.tests.holders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.Scenarios;
import dev.statmem.tests.holders.PathScenarios.Edit;
import dev.statmem.tests.holders.PathScenarios.Editor;
import dev.statmem.tests.holders.PathScenarios.Roots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holders as users get them, from a running sampler. */
public final class SnapshotScenarios {
  private static final int TEXT_BYTES = 1024;

  private SnapshotScenarios() {}

  public static void oneSitesBytesAreSplitAmongItsHolders() {
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      sampler.setRegionIntervalBytes("edits", 0);
      try (Region unused = Statmem.region("edits")) {
        edit();
      }
      Profile profile = sampler.snapshotWithHolders();
      Map<String, Double> held = new TreeMap<>();
      profile.inRegion("edits").sites().stream()
          .filter(site -> site.stack().get(0).methodName().equals("text"))
          .flatMap(site -> site.holders().stream())
          .forEach(holder -> held.put(holder.toString(), holder.liveBytes().value()));
      assertEquals(
          Map.of(
              "static Editor.history -> History.undoStack -> LinkedList -> Edit.text",
              200.0 * TEXT_BYTES,
              "static Editor.cache -> HashMap -> Edit.text",
              50.0 * TEXT_BYTES,
              "static Roots.first -> ArrayList -> SoftReference.referent -> Edit.text (softly held)",
              50.0 * TEXT_BYTES),
          held);
      assertEquals(
          List.of(),
          profile.health().notes().stream()
              .filter(note -> note.contains("holder search"))
              .toList());
      // The search leaves the sampler at work.
      assertTrue(
          sampler.measure("edits", SnapshotScenarios::edit).heap().allocatedBytes().value() > 0);
    }
  }

  /** It needs {@code -Dstatmem.fork=false}, where too many frames leave local variables unseen. */
  static void bytesWithoutAPathAreStatedWithTheReason() throws IOException {
    SamplerOptions options = Scenarios.options().withHolderBudget(Duration.ofMinutes(1), 32 << 20);
    try (Sampler sampler = Statmem.start(options)) {
      Roots.first = block();
      byte[] local = block();
      sampler.snapshotAfterGc();
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      Profiles.write(searchBelow(3_000, sampler), Format.TEXT, text);
      String report = text.toString(UTF_8);
      assertTrue(report.matches("(?s).*1[67]\\.\\d MiB +with no path.*"), report);
      assertTrue(report.matches("(?s).*No path was found to 1[67].* frames would not.*"), report);
      assertTrue(report.contains("What clearing a holder would free is left out"), report);
      Reference.reachabilityFence(local);
    }
  }

  /** A copy leaves so many frames as they are, and still sees their locals. */
  static void manyFramesHideNoLocalFromACopy() {
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      byte[] local = block();
      Profile profile = searchBelow(3_000, sampler);
      assertEquals(1, profile.health().counters().get("forkedSearches"));
      Holder holder = profile.sites().get(0).holders().get(0);
      assertEquals("local in SnapshotScenarios.manyFramesHideNoLocalFromACopy", holder.toString());
      assertEquals(local.length + 16, holder.retainedBytes().orElseThrow().value());
    }
  }

  private static Profile searchBelow(int frames, Sampler sampler) {
    return frames == 0 ? sampler.snapshotWithHolders() : searchBelow(frames - 1, sampler);
  }

  /** A method of its own, since the bytecode engine doesn't see one that is already running. */
  private static byte[] block() {
    return new byte[16 << 20];
  }

  private static byte[] text() {
    return new byte[TEXT_BYTES - 16];
  }

  /** Of 300 edits, the undo list has the first 250, the cache 50 of those, and a soft cache all. */
  private static void edit() {
    List<Object> softCache = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      Edit edit = new Edit(text());
      softCache.add(new SoftReference<>(edit));
      if (i < 250) {
        Editor.history.undoStack.add(edit);
      }
      if (i >= 100 && i < 150) {
        Editor.cache.put(i, edit);
      }
    }
    Roots.first = softCache;
  }
}
