package dev.statmem.sampler.holders;

import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.Poisson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of the heap that no sample stands for. No object tells when it was made, so this is what
 * the walk's own sample has more than the sampler's, for each type and path.
 */
public final class PriorHeap {
  /** Objects of one type behind one path. */
  public record Part(String type, RootPath path, Tally live) {}

  /** A heap that was all sampled shows a surplus once in 30,000 searches. */
  private static final double SIGMAS = 4;

  private static final int HALVINGS = 40;

  private record Key(int type, RootPath path) {}

  private static final class Cell {
    final TallyBuilder whole = new TallyBuilder();
    final TallyBuilder sampled = new TallyBuilder();

    /** The variance that the samples would have, had the sampler seen all of these. */
    double noise;

    double surplusBytes(double sigmas) {
      return Math.max(0, whole.bytes() - sampled.bytes() - sigmas * Math.sqrt(noise));
    }
  }

  private PriorHeap() {}

  /**
   * @param intervalBytes the sampler's
   * @param mostBytes the heap that was in use when sampling last began
   */
  static List<Part> of(Survey survey, long intervalBytes, double mostBytes) {
    Map<Key, Cell> cells = new HashMap<>();
    Cell all = new Cell();
    survey.forEachPick(
        (node, path, pick, kind) -> {
          Key key = new Key(survey.graph.type(node), path);
          double chance = Poisson.chance(pick.sizeBytes(), intervalBytes);
          for (Cell cell : List.of(all, cells.computeIfAbsent(key, unused -> new Cell()))) {
            pick.addTo(cell.whole);
            cell.noise += Math.pow((double) pick.sizeBytes(), 2) * (1 / chance - 1) / pick.chance();
          }
        });
    survey.forEachTarget(
        (node, path, sample, kind) -> {
          if (kind == null && !survey.types.isClass(node)) {
            sample.addTo(all.sampled);
            Cell cell = cells.get(new Key(survey.graph.type(node), path));
            if (cell != null) {
              sample.addTo(cell.sampled);
            }
          }
        });
    for (Cell cell : cells.values()) {
      widenNoise(cell);
    }
    widenNoise(all);
    if (all.surplusBytes(SIGMAS) == 0 || mostBytes == 0) {
      return List.of();
    }
    double sigmas = sigmasFor(cells.values(), Math.min(all.surplusBytes(0), mostBytes));
    double sampledShare = all.sampled.bytes() / all.whole.bytes();
    List<Part> parts = new ArrayList<>();
    cells.forEach(
        (key, cell) -> {
          if (cell.surplusBytes(sigmas) >= 1) {
            String type = survey.types.classOf(key.type).getTypeName();
            parts.add(new Part(type, key.path, tally(cell, sigmas, sampledShare * intervalBytes)));
          }
        });
    return parts;
  }

  /** Thinning, or a coarser interval in the past, makes the samples noisier than that. */
  private static void widenNoise(Cell cell) {
    cell.noise =
        Math.max(cell.noise, cell.sampled.build().bytesVariance())
            + cell.whole.build().bytesVariance();
  }

  /**
   * Chance leaves a surplus in many small cells, and only the total is free of that. So each cell
   * gives up the same number of its standard errors, until they add up to the total.
   */
  private static double sigmasFor(Iterable<Cell> cells, double totalBytes) {
    double low = 0;
    double high = 1 << 20;
    for (int i = 0; i < HALVINGS; i++) {
      double middle = (low + high) / 2;
      double sum = 0;
      for (Cell cell : cells) {
        sum += cell.surplusBytes(middle);
      }
      low = sum > totalBytes ? middle : low;
      high = sum > totalBytes ? high : middle;
    }
    return high;
  }

  /**
   * @param unseenBytes what can be new in a cell without a sample to show it
   */
  private static Tally tally(Cell cell, double sigmas, double unseenBytes) {
    Tally whole = cell.whole.build();
    Tally prior = whole.times(cell.surplusBytes(sigmas) / whole.bytes());
    double givenUpBytes = cell.surplusBytes(0) - prior.bytes();
    double variance =
        whole.bytesVariance()
            + cell.sampled.build().bytesVariance()
            + unseenBytes * Math.min(unseenBytes, prior.bytes())
            + givenUpBytes * givenUpBytes;
    return new Tally(
        prior.samples(),
        prior.bytes(),
        prior.objects(),
        variance,
        variance * Math.pow(prior.objects() / prior.bytes(), 2),
        prior.intervalMoment());
  }
}
