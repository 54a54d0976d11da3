package com.shop;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Counts a known number of objects, writes every format, and reads one back. */
public final class Main {
  private record Item(int id) {}

  private static final List<Item> CART = new ArrayList<>();

  private Main() {}

  public static void main(String[] args) throws IOException {
    Profile profile;
    try (Sampler sampler =
        Statmem.start(SamplerOptions.defaults().withEngine(Engine.valueOf(args[0])))) {
      sampler.setRegionIntervalBytes("checkout", 0);
      checkOut();
      profile = sampler.snapshotWithHolders();
    }
    for (String ending : List.of("pb.gz", "json", "collapsed", "txt", "html")) {
      Profiles.write(profile, Path.of("shop." + ending));
    }
    Profile items =
        Profiles.read(Path.of("shop.json"))
            .inRegion("checkout")
            .filter(site -> site.type().equals(Item.class.getName()));
    if (items.heap().liveObjects().value() != CART.size() || profile.health().failures() > 0) {
      throw new AssertionError(items + "; " + profile.health());
    }
    System.out.println(
        args[0] + ", " + Main.class.getModule() + ": " + items.sites().get(0).holders());
  }

  private static void checkOut() {
    try (Region region = Statmem.region("checkout")) {
      for (int id = 0; id < 1000; id++) {
        CART.add(new Item(id));
      }
    }
  }
}
