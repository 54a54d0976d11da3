package dev.statmem.export.json;

import dev.statmem.Profile;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Tally;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The elements of {@code heaviestEntries}. */
final class EntryJson {
  private EntryJson() {}

  static void write(Output out, Profile profile, HeavyEntry entry) throws IOException {
    out.string("region", entry.region());
    out.integer("startEpochMicros", entry.startEpochMicros());
    out.integer("durationNanos", entry.durationNanos());
    out.string("label", entry.label());
    out.estimate(
        "allocatedBytes", entry.bytes(new Doubt(0, 0, 0, profile.health().biasAllowance())));
    UsageJson.writeTally(out, "allocated", entry.allocated());
    out.integer("among", entry.among());
    out.objects(
        "sites",
        new TreeMap<>(entry.bySite()).entrySet(),
        site -> {
          out.integer("id", site.getKey());
          UsageJson.writeTally(out, "allocated", site.getValue());
        });
  }

  static HeavyEntry read(Node entry) {
    Map<Long, Tally> sites = new HashMap<>();
    for (Node site : entry.get("sites").listOrEmpty(node -> node)) {
      sites.put(site.get("id").count(), UsageJson.readTally(site.get("allocated")));
    }
    return new HeavyEntry(
        entry.get("region").name(),
        entry.get("startEpochMicros").count(),
        entry.get("durationNanos").count(),
        entry.get("label").stringOrNull(),
        UsageJson.readTally(entry.get("allocated")),
        entry.get("among").count(),
        Map.copyOf(sites));
  }
}
