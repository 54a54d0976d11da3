package dev.statmem.export.json;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The {@code health} object. */
final class HealthJson {
  private HealthJson() {}

  static void write(Output out, Health health, OptionalDouble coverage) throws IOException {
    out.string("engine", health.engine().name());
    out.string("jvm", health.jvm());
    out.integer("intervalBytes", health.intervalBytes());
    out.integer("engineIntervalBytes", health.engineIntervalBytes());
    writeByName(out, "regionIntervals", "intervalBytes", health.regionIntervalBytes());
    writeByName(out, "resourceIntervals", "intervalBytes", health.resourceIntervalBytes());
    writeByName(out, "regionEntries", "entries", health.regionEntries());
    writeByName(out, "unfollowed", "bytes", health.unfollowedBytes());
    out.number("estimatedBytes", health.estimatedBytes());
    out.integer("jvmAllocatedBytes", health.jvmAllocatedBytes());
    if (coverage.isPresent()) {
      out.number("coverage", coverage.getAsDouble());
    }
    out.flag("liveTracking", health.liveTracking());
    out.flag("liveBackedByCollection", health.liveBackedByCollection());
    out.flag("survivalKnown", health.survivalKnown());
    out.string("leakWatch", health.watch().name());
    ForgottenBuffers forgotten = health.forgottenBuffers();
    if (forgotten != null) {
      out.object(
          "forgottenBuffers",
          () -> {
            out.integer("bytes", forgotten.bytes());
            out.string("latest", forgotten.latest());
          });
    }
    OutOfMemory error = health.outOfMemory();
    if (error != null) {
      out.object(
          "outOfMemory",
          () -> {
            out.string("message", error.message());
            out.flag("ofHeap", error.ofHeap());
            out.integer("sizeBytes", error.sizeBytes());
            out.objects("stack", error.stack(), frame -> SiteJson.writeFrame(out, frame));
            out.integer("timeNanos", error.timeNanos());
          });
    }
    out.number("biasAllowance", health.biasAllowance());
    out.object(
        "counters",
        () -> {
          for (Map.Entry<String, Long> counter : health.counters().entrySet()) {
            out.integer(counter.getKey(), counter.getValue());
          }
        });
    out.strings(
        "losses",
        Arrays.stream(Counter.values())
            .filter(counter -> counter.isLoss() && health.count(counter) > 0)
            .map(Counter::key)
            .toList());
    out.strings("notes", health.notes());
    if (!health.ownPackages().isEmpty()) {
      out.strings("ownPackages", health.ownPackages());
    }
  }

  static Health read(Node health) {
    Node forgotten = health.get("forgottenBuffers");
    Node counterNode = health.get("counters");
    Map<String, Long> counters = new HashMap<>();
    for (String key : counterNode.keys()) {
      // Counters are numbers. Anything else is an unknown key, which changes nothing.
      if (counterNode.get(key).isNumber()) {
        counters.put(key, counterNode.get(key).count());
      }
    }
    return new HealthBuilder(
            oneOf(Engine.values(), health.get("engine")), health.get("jvm").string())
        .intervalBytes(health.get("intervalBytes").count())
        .engineIntervalBytes(health.get("engineIntervalBytes").count())
        .regionIntervalBytes(readByName(health.get("regionIntervals"), "intervalBytes"))
        .resourceIntervalBytes(readByName(health.get("resourceIntervals"), "intervalBytes"))
        .regionEntries(readByName(health.get("regionEntries"), "entries"))
        .unfollowedBytes(readByName(health.get("unfollowed"), "bytes"))
        .estimatedBytes(health.get("estimatedBytes").signedNumber())
        .jvmAllocatedBytes(health.get("jvmAllocatedBytes").signedInteger())
        .liveTracking(health.get("liveTracking").flag())
        .liveBackedByCollection(health.get("liveBackedByCollection").flag())
        .biasAllowance(health.get("biasAllowance").amount())
        .survivalKnown(
            health.get("survivalKnown").isMissing() || health.get("survivalKnown").flag())
        .watch(
            health.get("leakWatch").isMissing()
                ? WatchState.OFF
                : oneOf(WatchState.values(), health.get("leakWatch")))
        .forgottenBuffers(
            forgotten.isMissing()
                ? null
                : new ForgottenBuffers(
                    forgotten.get("bytes").count(), forgotten.get("latest").stringOrNull()))
        .outOfMemory(readError(health.get("outOfMemory")))
        .counters(counters)
        .notes(health.get("notes").listOrEmpty(Node::string))
        .ownPackages(health.get("ownPackages").listOrEmpty(Node::string))
        .build();
  }

  private static @Nullable OutOfMemory readError(Node error) {
    return error.isMissing()
        ? null
        : new OutOfMemory(
            error.get("message").string(),
            error.get("ofHeap").flag(),
            error.get("sizeBytes").count(),
            error.get("stack").list(SiteJson::readFrame),
            error.get("timeNanos").count());
  }

  private static <E extends Enum<E>> E oneOf(E[] values, Node node) {
    for (E value : values) {
      if (node.is(value.name())) {
        return value;
      }
    }
    throw node.invalid("one of " + Arrays.toString(values));
  }

  /** Users' names are values and never keys, where parsers reject or mistake some strings. */
  private static void writeByName(Output out, String key, String valueKey, Map<String, Long> byName)
      throws IOException {
    out.objects(
        key,
        byName.entrySet(),
        entry -> {
          out.string("name", entry.getKey());
          out.integer(valueKey, entry.getValue());
        });
  }

  private static Map<String, Long> readByName(Node list, String valueKey) {
    Map<String, Long> byName = new HashMap<>();
    for (Node entry : list.listOrEmpty(node -> node)) {
      byName.put(entry.get("name").name(), entry.get(valueKey).count());
    }
    return byName;
  }
}
