package dev.statmem.export.common;

/**
 * Rounds a column of figures so that they add up to its rounded total. Each is off by less than 1,
 * and a whole number stays as it is. For one thread.
 */
public final class CarriedRounding {
  private double carry;

  public long next(double figure) {
    double owed = figure + carry;
    long rounded = Math.round(owed);
    carry = owed - (double) rounded;
    return rounded;
  }
}
