package com.example.shop;

import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The switches, as in {@code --shop.leak=listener,meter --shop.cache=16MB}.
 *
 * @param leak the clean-ups that the shop forgets
 * @param cache the most that the cache of items holds
 */
@ConfigurationProperties("shop")
record ShopSettings(@DefaultValue Set<Leak> leak, @DefaultValue("8MB") DataSize cache) {
  enum Leak {
    LISTENER,
    THREAD_LOCAL,
    METER,
    PLUGIN
  }

  boolean leaks(Leak which) {
    return leak.contains(which);
  }
}
