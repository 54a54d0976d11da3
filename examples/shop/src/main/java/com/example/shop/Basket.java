package com.example.shop;

import java.util.function.LongConsumer;

/** One customer's items, and their prices in cents. A price that changes is forgotten. */
final class Basket implements LongConsumer {
  private static final int SLOTS = 1_000;

  private final int[] cents = new int[SLOTS];

  void put(long item, int price) {
    cents[Math.floorMod(item, SLOTS)] = price;
  }

  int priceOf(long item) {
    return cents[Math.floorMod(item, SLOTS)];
  }

  @Override
  public void accept(long changedItem) {
    put(changedItem, 0);
  }
}
