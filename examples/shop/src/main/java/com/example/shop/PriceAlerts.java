package com.example.shop;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.springframework.stereotype.Component;

/** Tells open baskets when an item's price changes. */
@Component
class PriceAlerts {
  private final Set<LongConsumer> listeners = ConcurrentHashMap.newKeySet();

  void add(LongConsumer listener) {
    listeners.add(listener);
  }

  void remove(LongConsumer listener) {
    listeners.remove(listener);
  }

  void changed(long item) {
    listeners.forEach(listener -> listener.accept(item));
  }
}
