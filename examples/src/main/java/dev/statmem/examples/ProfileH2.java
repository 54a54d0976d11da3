package dev.statmem.examples;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.H2Workload;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * Profiles an in-memory database, prints the top sites, and writes the files named as arguments.
 */
public final class ProfileH2 {
  private static final int ROUNDS = 60;

  private ProfileH2() {}

  public static void main(String[] args) throws IOException, SQLException {
    Profile profile;
    try (Sampler sampler = Statmem.start();
        H2Workload shop = new H2Workload()) {
      for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS / 2) {
          // The rate can change at any time. Each sample keeps the weight that it was taken with.
          sampler.setIntervalBytes(128 << 10);
        }
        shop.round();
      }
      profile = sampler.snapshotAfterGc();
    }
    Profiles.write(profile, Format.TEXT, System.out);
    for (String file : args.length == 0 ? List.of("h2.pb.gz") : List.of(args)) {
      Profiles.write(profile, Path.of(file));
      System.out.println("Wrote " + Path.of(file).toAbsolutePath());
    }
  }
}
