package com.example.shop.plugin;

import java.util.function.IntUnaryOperator;

/** Looks up discounted prices in a table of fixed size, which is no leak by itself. */
public final class Discounts implements IntUnaryOperator {
  private static final int PAGE_CENTS = 1_000;
  private static final int[][] TABLE = new int[100][];

  static {
    for (int page = 0; page < TABLE.length; page++) {
      TABLE[page] = new int[PAGE_CENTS];
      for (int cents = 0; cents < PAGE_CENTS; cents++) {
        TABLE[page][cents] = (page * PAGE_CENTS + cents) * 9 / 10;
      }
    }
  }

  @Override
  public int applyAsInt(int cents) {
    return TABLE[cents / PAGE_CENTS][cents % PAGE_CENTS];
  }
}
