package com.example.shop;

import com.example.shop.Catalog.Item;
import com.example.shop.ShopSettings.Leak;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The shop's routes. Each planted leak is a clean-up that a checkout skips. */
@RestController
class ShopController {
  private static final int TILLS = 1_000;

  record Receipt(long user, long item, int cents) {}

  private final ShopSettings settings;
  private final Catalog catalog;
  private final PriceAlerts alerts;
  private final Plugins plugins;
  private final MeterRegistry meters;
  private final JdbcClient database;

  ShopController(
      ShopSettings settings,
      Catalog catalog,
      PriceAlerts alerts,
      Plugins plugins,
      MeterRegistry meters,
      JdbcClient database) {
    this.settings = settings;
    this.catalog = catalog;
    this.alerts = alerts;
    this.plugins = plugins;
    this.meters = meters;
    this.database = database;
  }

  @GetMapping("/items/{id}")
  Item item(@PathVariable long id) {
    return catalog.item(id);
  }

  @PostMapping("/items/{id}/price-changed")
  void priceChanged(@PathVariable long id) {
    alerts.changed(id);
  }

  @RequestMapping("/checkout")
  Receipt checkout(@RequestParam long user) throws ReflectiveOperationException {
    Basket basket = new Basket();
    alerts.add(basket);
    try {
      Item item = catalog.item(user);
      AuditTrail.note("bought", item.description());
      basket.put(item.id(), plugins.discounted(item.cents()));
      return pay(new Receipt(user, item.id(), basket.priceOf(item.id())));
    } finally {
      if (!settings.leaks(Leak.LISTENER)) {
        alerts.remove(basket);
      }
      if (!settings.leaks(Leak.THREAD_LOCAL)) {
        AuditTrail.clear();
      }
    }
  }

  private Receipt pay(Receipt receipt) {
    database
        .sql("update till set cents = cents + ? where id = ?")
        .params(receipt.cents(), Math.floorMod(receipt.user(), TILLS))
        .update();
    String user = settings.leaks(Leak.METER) ? Long.toString(receipt.user()) : "all";
    DistributionSummary.Builder spent =
        DistributionSummary.builder("shop.spent").serviceLevelObjectives(1e2, 1e3, 1e4, 1e5);
    spent.tag("user", user).register(meters).record(receipt.cents());
    return receipt;
  }
}
