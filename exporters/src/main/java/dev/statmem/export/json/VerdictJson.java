package dev.statmem.export.json;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.internal.spi.Model;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The {@code verdict}. It is never read back, since the history gives it again. */
final class VerdictJson {
  private VerdictJson() {}

  static void write(Output out, Profile profile) throws IOException {
    Verdict verdict = profile.verdict();
    out.string("kind", verdict.kind().name());
    out.string("text", verdict.toString());
    out.string("unit", verdict.unit().name());
    writeGrowth(out, verdict.growth());
    out.objects(
        "growingSites",
        verdict.growingSites(),
        site -> {
          out.integer("id", Model.get().data(site).id());
          writeGrowth(out, verdict.growth(site));
        });
    writeParts(out, "regions", profile.regions(), verdict.growingRegions(), verdict::regionGrowth);
    writeParts(
        out,
        "resources",
        profile.resourceKinds(),
        verdict.growingResourceKinds(),
        verdict::resourceGrowth);
  }

  private static void writeParts(
      Output out,
      String key,
      List<String> names,
      List<String> growingNames,
      Function<String, Optional<Estimate>> growth)
      throws IOException {
    Set<String> growing = Set.copyOf(growingNames);
    out.objects(
        key,
        names,
        name -> {
          out.string("name", name);
          out.flag("growing", growing.contains(name));
          writeGrowth(out, growth.apply(name));
        });
  }

  private static void writeGrowth(Output out, Optional<Estimate> growth) throws IOException {
    if (growth.isPresent()) {
      out.estimate("growthBytes", growth.get());
    }
  }
}
