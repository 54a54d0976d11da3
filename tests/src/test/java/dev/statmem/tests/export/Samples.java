package dev.statmem.tests.export;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;

/** The profile that the viewers are shown: a made-up shop, described in {@code ShopProfiles}. */
final class Samples {
  private static final String SHOP =
      "exporters/src/test/resources/dev/statmem/export/json/version-1.json";

  private Samples() {}

  static Profile shop() throws IOException {
    return Profiles.read(Tools.root().resolve(SHOP));
  }

  static Path write(Profile profile, Path file) throws IOException {
    Profiles.write(profile, file);
    return file;
  }
}
