package com.example.shop;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Items from the database, behind a bounded cache. It is large, and no leak. */
@Component
class Catalog {
  private static final int PRODUCTS = 1_000;
  private static final int DESCRIPTION_CHARS = 4_000;

  record Item(long id, int cents, String description) {}

  private final JdbcClient database;
  private final LoadingCache<Long, Item> cache;

  Catalog(JdbcClient database, ShopSettings settings) {
    this.database = database;
    cache =
        Caffeine.newBuilder()
            .maximumSize(settings.cache().toBytes() / DESCRIPTION_CHARS)
            .executor(Runnable::run)
            .build(this::load);
  }

  Item item(long id) {
    return cache.get(id);
  }

  private Item load(long id) {
    int cents =
        database
            .sql("select cents from product where id = ?")
            .param(Math.floorMod(id, PRODUCTS))
            .query(Integer.class)
            .single();
    return new Item(id, cents, "A fine item. ".repeat(DESCRIPTION_CHARS / 13));
  }
}
