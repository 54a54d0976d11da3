package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.junit.AllocatesAtMost;
import dev.statmem.junit.ProfileAllocations;
import org.junit.jupiter.api.Test;

@ProfileAllocations
class CartTest {
  @Test
  @AllocatesAtMost("2 KB")
  void splitsALine() {
    assertEquals(3, "a,b,c".split(",", -1).length);
  }
}
