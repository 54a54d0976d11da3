package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.statmem.Frame;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Arithmetic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The top-level keys of a file that is being read. Long arrays are converted as they stream by. */
final class Document {
  private final Map<String, Node> small = new HashMap<>();
  private @Nullable List<Frame> frames;
  private @Nullable List<int[]> stacks;
  private @Nullable List<SiteJson.Pending> sites;

  /** Takes the value at the parser, or skips it if it is derived or unknown. */
  void read(String key, JsonParser json) throws IOException {
    switch (key) {
      case "frames" -> frames = stream(key, json, SiteJson::readFrame);
      case "stacks" -> stacks = stream(key, json, Document::readStack);
      case "sites" -> sites = stream(key, json, SiteJson::read);
      case "format",
          "version",
          "run",
          "filter",
          "health",
          "resolutionBytes",
          "lost",
          "measurements",
          "heaviestEntries",
          "peak",
          "history" ->
          small.put(key, Node.read(json, key));
      default -> json.skipChildren();
    }
  }

  Node get(String key) {
    return small.getOrDefault(key, Node.missing(key));
  }

  Profile toProfile() {
    return new Profile(
        readRun(get("run")),
        joinSites(),
        get("resolutionBytes").amount(),
        readLost(get("lost")),
        HealthJson.read(get("health")),
        TimelineJson.readHistory(get("history")),
        AgeJson.readPeak(get("peak")),
        get("measurements").listOrEmpty(Document::readMeasurement),
        get("heaviestEntries").listOrEmpty(EntryJson::read),
        readFilter(get("filter")),
        Arithmetic.INSTANCE);
  }

  private static <T> List<T> stream(String key, JsonParser json, Function<Node, T> element)
      throws IOException {
    if (json.currentToken() != JsonToken.START_ARRAY) {
      throw Node.read(json, key).invalid("an array");
    }
    Node array = Node.missing(key);
    List<T> elements = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      elements.add(element.apply(array.readElement(json, elements.size())));
    }
    return elements;
  }

  private static int[] readStack(Node stack) {
    return stack.list(Node::smallCount).stream().mapToInt(Integer::intValue).toArray();
  }

  private List<Site> joinSites() {
    List<List<Frame>> joinedStacks = joinStacks();
    List<Site> joined = new ArrayList<>();
    for (SiteJson.Pending site : required("sites", sites)) {
      joined.add(
          site.with(entry("stacks", joinedStacks, site.stackIndex(), "sites", joined.size())));
    }
    joined.sort(Comparator.comparingLong(Site::id));
    for (int i = 1; i < joined.size(); i++) {
      if (joined.get(i).id() == joined.get(i - 1).id()) {
        throw new Node.Invalid("two sites have the id " + joined.get(i).id());
      }
    }
    return List.copyOf(joined);
  }

  private List<List<Frame>> joinStacks() {
    List<Frame> table = required("frames", frames);
    List<List<Frame>> joined = new ArrayList<>();
    for (int[] indexes : required("stacks", stacks)) {
      Frame[] stack = new Frame[indexes.length];
      for (int i = 0; i < indexes.length; i++) {
        stack[i] = entry("frames", table, indexes[i], "stacks", joined.size());
      }
      joined.add(List.of(stack));
    }
    return joined;
  }

  private static <T> List<T> required(String key, @Nullable List<T> table) {
    if (table == null) {
      throw Node.missing(key).invalid("an array");
    }
    return table;
  }

  private static <T> T entry(String key, List<T> table, int index, String userKey, int userIndex) {
    if (index >= table.size()) {
      throw new Node.Invalid(
          userKey + "[" + userIndex + "] refers to " + key + "[" + index + "], which is missing");
    }
    return table.get(index);
  }

  private static Run readRun(Node run) {
    if (run.get("timeNanos").count() < run.get("fromNanos").count()) {
      throw run.get("timeNanos").invalid("at least fromNanos");
    }
    return new Run(
        run.get("id").string(),
        run.get("startEpochMillis").signedInteger(),
        run.get("fromNanos").count(),
        run.get("timeNanos").count(),
        run.get("derived").flag());
  }

  private static SiteFilter readFilter(Node filter) {
    return filter.isMissing()
        ? SiteFilter.NONE
        : new SiteFilter(
            filter.get("regions").list(Node::name),
            filter.get("bySite").flag(),
            filter.get("allSites").smallCount());
  }

  private static Map<String, Tally> readLost(Node list) {
    Map<String, Tally> lost = new HashMap<>();
    for (Node entry : list.listOrEmpty(node -> node)) {
      Node kind = entry.get("resourceKind");
      lost.put(
          kind.isMissing() ? Profile.HEAP : kind.name(),
          UsageJson.readTally(entry.get("allocated")));
    }
    return Map.copyOf(lost);
  }

  private static Measurement readMeasurement(Node task) {
    return new Measurement(
        task.get("name").name(),
        task.get("timeNanos").count(),
        UsageJson.readSums(task),
        task.get("resolutionBytes").amount());
  }
}
