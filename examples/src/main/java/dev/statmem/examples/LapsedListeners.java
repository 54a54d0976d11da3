package dev.statmem.examples;

import java.beans.PropertyChangeEvent;
import java.beans.PropertyChangeListener;
import java.beans.PropertyChangeSupport;
import java.util.Arrays;

/**
 * A program that knows nothing of Statmem, to run under the agent. For 15 seconds it opens carts
 * that listen to prices, and never removes one.
 */
public final class LapsedListeners {
  private static final PropertyChangeSupport PRICES = new PropertyChangeSupport("prices");

  private static final class Cart implements PropertyChangeListener {
    final int[] cents = new int[2_000];

    @Override
    public void propertyChange(PropertyChangeEvent change) {
      Arrays.fill(cents, (Integer) change.getNewValue());
    }
  }

  private LapsedListeners() {}

  public static void main(String[] args) throws InterruptedException {
    long endNanos = System.nanoTime() + 15_000_000_000L;
    long printedChars = 0;
    while (System.nanoTime() - endNanos < 0) {
      Cart cart = new Cart();
      PRICES.addPropertyChangeListener(cart);
      printedChars += Arrays.toString(cart.cents).length();
      Thread.sleep(2);
    }
    System.out.println("Printed " + printedChars + " characters of receipts.");
  }
}
