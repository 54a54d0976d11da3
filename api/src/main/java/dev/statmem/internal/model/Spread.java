package dev.statmem.internal.model;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * Bytes by their age at death, which is known only to lie in some span. Step 0 of an age is under
 * one unit, and step n from 2^(n-1) units to just under twice that.
 *
 * @param cells in the order of their first step, and then of their last
 */
public record Spread(List<Cell> cells) {
  public static final Spread EMPTY = new Spread(List.of());

  /** The last step of what still lives. No age reaches it. */
  public static final int OPEN = 45;

  private static final int FITTING_ROUNDS = 300;
  private static final double ROUNDING = 1e-9;

  /** Bytes that died at an age from one step to another, both included. */
  public record Cell(int first, int last, double bytes) {
    public Cell {
      if (first < 0 || first > last || first == OPEN || last > OPEN) {
        throw new IllegalArgumentException("No age lies from step " + first + " to " + last + ".");
      }
    }

    /** Returns a number that orders cells, and that only those of one span share. */
    public int span() {
      return first * (OPEN + 1) + last;
    }
  }

  public static int stepOf(long age) {
    return Math.min(OPEN - 1, Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, age)));
  }

  /** Returns the least age of a step. */
  public static long ageOf(int step) {
    return step == 0 ? 0 : 1L << (step - 1);
  }

  public Spread plus(Spread other) {
    if (cells.isEmpty() || other.cells.isEmpty()) {
      return cells.isEmpty() ? other : this;
    }
    Map<Integer, Cell> sum = new TreeMap<>();
    for (List<Cell> part : List.of(cells, other.cells)) {
      for (Cell cell : part) {
        sum.merge(cell.span(), cell, (a, b) -> new Cell(a.first, a.last, a.bytes + b.bytes));
      }
    }
    return new Spread(List.copyOf(sum.values()));
  }

  /**
   * Returns the share of the bytes that dies in each step, by Turnbull's method: each cell is
   * shared among its steps as the others suggest, until that settles. {@link #OPEN} gets what has
   * outlived every death.
   */
  public double[] shares() {
    double[] shares = new double[OPEN + 1];
    double allBytes = 0;
    for (Cell cell : cells) {
      allBytes += cell.bytes;
      Arrays.fill(shares, cell.last == OPEN ? OPEN : cell.first, cell.last + 1, 1);
    }
    // One array serves all rounds, since this also runs in a heap that is nearly full.
    double[] next = new double[OPEN + 1];
    for (int round = 0; round < FITTING_ROUNDS && allBytes > 0; round++) {
      Arrays.fill(next, 0);
      for (Cell cell : cells) {
        double within = 0;
        for (int step = cell.first; step <= cell.last; step++) {
          within += shares[step];
        }
        for (int step = cell.first; step <= cell.last && within > 0; step++) {
          next[step] += cell.bytes / allBytes * shares[step] / within;
        }
      }
      System.arraycopy(next, 0, shares, 0, next.length);
    }
    return shares;
  }

  /** Returns the likeliest step by which this share has died, or {@link #OPEN}. */
  public int likelyStep(double quantile) {
    double[] shares = shares();
    double dead = 0;
    for (int step = 0; step < OPEN; step++) {
      dead += shares[step];
      if (dead > 0 && dead >= quantile - ROUNDING) {
        return step;
      }
    }
    return OPEN;
  }

  /** Returns that step if each death came as early as it can have. It is never {@link #OPEN}. */
  public int leastStep(double quantile) {
    int oldest = cells.stream().mapToInt(Cell::first).max().orElse(0);
    return Math.min(oldest, kaplanMeier(quantile, Cell::first));
  }

  /** Returns that step if each death came as late as it can have, or {@link #OPEN}. */
  public int mostStep(double quantile) {
    return kaplanMeier(quantile, Cell::last);
  }

  /** What still lives is at risk up to the age at which it was last seen. */
  private int kaplanMeier(double quantile, ToIntFunction<Cell> deathStep) {
    double alive = 1;
    for (int step = 0; step < OPEN; step++) {
      double dying = 0;
      double atRisk = 0;
      for (Cell cell : cells) {
        int end = cell.last == OPEN ? cell.first : deathStep.applyAsInt(cell);
        dying += cell.last != OPEN && end == step ? cell.bytes : 0;
        atRisk += end >= step ? cell.bytes : 0;
      }
      alive *= dying > 0 ? 1 - dying / atRisk : 1;
      if (dying > 0 && 1 - alive >= quantile - ROUNDING) {
        return step;
      }
    }
    return OPEN;
  }
}
