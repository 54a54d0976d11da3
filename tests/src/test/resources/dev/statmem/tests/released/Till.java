package com.shop;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Uses only what the manual of 0.2.0 shows. It wrote the fixtures beside it, and must not change. */
public final class Till {
  private static final int MIB = 1 << 20;
  private static final List<byte[]> RECEIPTS = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    SamplerOptions options =
        SamplerOptions.defaults()
            .withIntervalBytes(16 << 10)
            .withOnlyRegions("checkout")
            .withOwnPackages("com.shop")
            .withLog(Path.of("till.smlog"));
    try (Sampler sampler = Statmem.start(options)) {
      for (int round = 0; round < 8; round++) {
        RegionContext context;
        try (Region checkout = Statmem.region("checkout")) {
          context = Statmem.capture();
        }
        try (Region resumed = context.enter();
            Region payment = Statmem.region("payment")) {
          pay();
        }
        Statmem.mark("round");
      }
      Profiles.write(sampler.snapshotWithHolders(), Path.of("till.json"));
    }
    Profile profile = Profiles.read(Path.of("till.json"));
    Site top = profile.inRegion("payment").sites().get(0);
    System.out.println(profile.verdict().kind() + " in " + top.stack().get(0).methodName());
  }

  /** Each size is so far above the interval that it is always sampled. */
  private static void pay() {
    RECEIPTS.add(new byte[4 * MIB]);
    Statmem.acquire("lease", MIB).close();
    Statmem.track(RECEIPTS, "lease", 2 * MIB);
  }
}
