package dev.statmem.jmh.export;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.Meters;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Times a snapshot and its export at 10,000 and 100,000 sites, and leaves the files in the folder
 * that is its argument, with a page of 50,000 sites to time in a browser.
 */
public final class ExportCost {
  private static final int RUNS = 3;
  private static final int FRAMES = 50_000;
  private static final long INTERVAL_BYTES = 512 << 10;
  private static final Health HEALTH =
      new HealthBuilder(Engine.JVMTI, "none")
          .intervalBytes(INTERVAL_BYTES)
          .engineIntervalBytes(INTERVAL_BYTES)
          .liveBackedByCollection(true)
          .build();

  private ExportCost() {}

  public static void main(String[] args) throws IOException {
    Path folder =
        Files.createDirectories(Path.of(args.length > 0 ? args[0] : "target/export-cost"));
    List<Ledger> ledgers = List.of(ledger(100_000), ledger(10_000));
    System.out.println("file                  first ms  median ms  median CPU ms        MB");
    for (String ending : List.of("pb.gz", "json", "jfr", "collapsed", "txt")) {
      for (Ledger ledger : ledgers) {
        time(ledger, folder.resolve(snapshot(ledger).sites().size() + "." + ending));
      }
    }
    time(ledger(50_000), folder.resolve("50000.html"));
  }

  private static void time(Ledger ledger, Path file) throws IOException {
    double[] wallNanos = new double[RUNS];
    double[] cpuNanos = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      long startCpuNanos = Meters.threadCpuNanos();
      long startNanos = System.nanoTime();
      Profiles.write(snapshot(ledger), file);
      wallNanos[run] = System.nanoTime() - startNanos;
      cpuNanos[run] = Meters.threadCpuNanos() - startCpuNanos;
    }
    System.out.printf(
        "%-20s %9.0f %10.0f %14.0f %9.1f%n",
        file.getFileName(),
        wallNanos[0] / 1e6,
        Figure.median(wallNanos) / 1e6,
        Figure.median(cpuNanos) / 1e6,
        Files.size(file) / 1e6);
  }

  private static Profile snapshot(Ledger ledger) {
    return ledger.snapshot(1_000_000_000, HEALTH);
  }

  /** Each stack is 30 to 60 deep, and branches off an earlier one at a random depth. */
  private static Ledger ledger(int sites) {
    SplittableRandom random = new SplittableRandom(1);
    Frame[] frames = new Frame[FRAMES];
    Arrays.setAll(
        frames,
        i ->
            Frame.of(
                "com.shop.part" + i / 2000 + ".Class" + i / 40,
                "method" + i / 4,
                "Class" + i / 40 + ".java",
                i % 900 + 1));
    Ledger ledger = new Ledger("benchmark", 0);
    List<SiteRow> rows = new ArrayList<>();
    for (int site = 0; site < sites; site++) {
      List<Frame> earlier = site == 0 ? List.of() : rows.get(random.nextInt(site)).key().stack();
      int depth = random.nextInt(30, 61);
      int shared = Math.min(earlier.size(), random.nextInt(depth));
      List<Frame> stack = new ArrayList<>();
      random.ints(depth - shared, 0, FRAMES).forEach(frame -> stack.add(frames[frame]));
      stack.addAll(earlier.subList(earlier.size() - shared, earlier.size()));
      String type = "com.shop.Type" + random.nextInt(500);
      SiteRow row =
          ledger.addSite(
              new SiteKey(List.copyOf(stack), false, type, List.of("region" + site % 10), null));
      rows.add(row);
      long sizeBytes = 8L * random.nextInt(2, 500);
      double chance = -Math.expm1(-(double) sizeBytes / INTERVAL_BYTES);
      ledger.death(ledger.birth(row, sizeBytes, chance, INTERVAL_BYTES));
      if (site % 4 == 0) {
        ledger.survival(ledger.birth(row, sizeBytes, chance, INTERVAL_BYTES));
      }
    }
    ledger.collected(1_000_000_000, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
    return ledger;
  }
}
