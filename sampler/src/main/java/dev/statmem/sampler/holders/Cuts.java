package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.Retention.OTHER_EDGE;
import static dev.statmem.sampler.holders.Retention.OTHER_NODE;
import static dev.statmem.sampler.holders.Retention.WORDS;

import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.sampler.holders.Link.Role;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Finds where each large holder is best cut, and weighs what that frees and what it does not. */
final class Cuts {
  private static final int MAX_SHARERS = 3;
  private static final double SHARER_SHARE = 0.1;

  private record Key(@Nullable String kind, List<String> path, boolean soft) {}

  /** One holder's cut in the making. */
  private static final class Place {
    final HolderGroup group;
    final IntArrayList members = new IntArrayList();
    final TallyBuilder freed = new TallyBuilder();
    final TallyBuilder shared = new TallyBuilder();
    final Map<String, Double> sharers = new HashMap<>();
    final Set<ClassLoader> loaders = Collections.newSetFromMap(new IdentityHashMap<>());
    String link = "";
    int nodesBehind;

    Place(HolderGroup group) {
      this.group = group;
    }
  }

  private final Survey survey;
  private final HeapGraph graph;
  private final IntBuffer words;
  private final Retention retention;
  private final List<Place> places = new ArrayList<>();

  /** For each sample in turn, the innermost cut on its path, or -1. */
  private final IntArrayList innermost = new IntArrayList(16, Integer.MIN_VALUE);

  private int weighed;

  private Cuts(Survey survey, IntBuffer words) {
    this.survey = survey;
    this.graph = survey.graph;
    this.words = words;
    this.retention = new Retention(survey, words);
  }

  /** Takes a graph without groups, and zeroed scratch memory for {@link Retention}. */
  static IdentityHashMap<HolderGroup, Cut> of(
      Survey survey, IntBuffer words, List<HolderGroup> holders) {
    return new Cuts(survey, words).find(holders);
  }

  private IdentityHashMap<HolderGroup, Cut> find(List<HolderGroup> holders) {
    gather(holders);
    for (int cut = 0; cut < places.size(); cut++) {
      Place place = places.get(cut);
      IntArrayList nodes = locate(cut, place.members);
      if (canBeCleared(graph.parentLabel(nodes.getInt(0)))) {
        place.link = survey.reader.linkTo(nodes.getInt(0)).text();
        place.nodesBehind = retention.add(cut, nodes);
      }
    }
    forEachWeight((node, path, sample, kind) -> innermost.addInt(innermost(node, kind)));
    retention.settle();
    forEachWeight(this::weigh);
    for (int type = 1; type <= survey.types.count(); type++) {
      for (int bits = retention.cuts(type); bits != 0; bits &= bits - 1) {
        places
            .get(Integer.numberOfTrailingZeros(bits))
            .loaders
            .add(survey.types.classOf(type).getClassLoader());
      }
    }
    IdentityHashMap<HolderGroup, Cut> cuts = new IdentityHashMap<>();
    places.removeIf(place -> place.nodesBehind == 0);
    places.forEach(place -> cuts.put(place.group, result(place)));
    return cuts;
  }

  private static boolean canBeCleared(int label) {
    return label != HeapGraph.JVM && label != HeapGraph.CLASS_PART && label != HeapGraph.CLEANER;
  }

  /** The picks on a holder's paths count as its samples, or one with few would be cut too deep. */
  private void gather(List<HolderGroup> holders) {
    Map<Key, Place> byPath = new HashMap<>();
    for (HolderGroup group : holders.subList(0, Math.min(holders.size(), Retention.MAX_CUTS))) {
      Place place = new Place(group);
      places.add(place);
      for (HolderGroup.Part part : group.parts()) {
        byPath.put(new Key(group.kind(), part.holder().path(), part.holder().softlyHeld()), place);
      }
    }
    Survey.Visitor join =
        (node, path, sample, kind) -> {
          Place place = byPath.get(new Key(kind, path.links(), path.soft()));
          if (place != null && !survey.types.isStart(node)) {
            place.members.addInt(node);
          }
        };
    survey.forEachTarget(join);
    survey.forEachPick(join);
    places.removeIf(place -> place.members.isEmpty());
  }

  /**
   * Returns the node behind the last field that all members share. If they hang from several roots,
   * as in a pool's threads, it returns for each root the field of its first collection.
   */
  private IntArrayList locate(int cut, IntArrayList members) {
    IntArrayList entries = new IntArrayList();
    int stamp = -1 - cut;
    int common = members.getInt(0);
    for (int i = 0; i < members.size(); i++) {
      int node = members.getInt(i);
      for (int height = 0;
          !survey.types.isStart(node) && words.get(node * WORDS + OTHER_NODE) != stamp;
          node = graph.parent(node)) {
        words.put(node * WORDS + OTHER_NODE, stamp);
        words.put(node * WORDS + OTHER_EDGE, i == 0 ? height++ : 0);
      }
      if (survey.types.isStart(node)) {
        entries.addInt(members.getInt(i));
      } else if (words.get(node * WORDS + OTHER_EDGE) > words.get(common * WORDS + OTHER_EDGE)) {
        common = node;
      }
    }
    for (int i = 0; i < entries.size(); i++) {
      entries.setInt(
          i, fieldAbove(entries.size() == 1 ? common : outermostPart(entries.getInt(i))));
    }
    return entries;
  }

  /** Returns where a node's path first enters a collection, other than a thread's own map. */
  private int outermostPart(int member) {
    int found = member;
    for (int node = member;
        !survey.types.isStart(node) && !survey.reader.isThreadLocalEntry(node);
        node = graph.parent(node)) {
      Role role = survey.reader.linkTo(node).role();
      found = role == Role.COLLECTION || role == Role.PART ? node : found;
    }
    return found;
  }

  /** Passes over what a path folds away. Of a field that recurs, the first is the one shown. */
  private int fieldAbove(int common) {
    Link found = null;
    int place = common;
    for (int node = common; !survey.types.isStart(node); node = graph.parent(node)) {
      Link link = survey.reader.linkTo(node);
      if (found == null) {
        place = node;
        found = graph.parentLabel(node) >= 0 && link.isShownField() ? link : null;
      } else if (found.role() == Role.PROGRAM && link.equals(found)) {
        place = node;
      }
    }
    return place;
  }

  /** The walk's own sample weighs the heap, and the sampler's weigh the resources. */
  private void forEachWeight(Survey.Visitor visitor) {
    survey.forEachPick(visitor);
    survey.forEachTarget(
        (node, path, sample, kind) -> {
          if (kind != null) {
            visitor.visit(node, path, sample, kind);
          }
        });
  }

  private int innermost(int node, @Nullable String kind) {
    int found = -1;
    for (int bits = retention.cuts(node); bits != 0; bits &= bits - 1) {
      int cut = Integer.numberOfTrailingZeros(bits);
      if (Objects.equals(kind, places.get(cut).group.kind())
          && (found < 0 || places.get(cut).nodesBehind < places.get(found).nodesBehind)) {
        found = cut;
      }
    }
    return found;
  }

  private void weigh(int node, RootPath path, LiveSample sample, @Nullable String kind) {
    int freedBy = retention.cuts(node);
    for (int bits = freedBy; bits != 0; bits &= bits - 1) {
      Place place = places.get(Integer.numberOfTrailingZeros(bits));
      if (Objects.equals(kind, place.group.kind())) {
        sample.addTo(place.freed);
      }
    }
    int cut = innermost.getInt(weighed++);
    if (cut >= 0 && (freedBy >> cut & 1) == 0) {
      sample.addTo(places.get(cut).shared);
      RootPath other = survey.reader.pathBy(retention.otherNode(node), retention.otherEdge(node));
      places
          .get(cut)
          .sharers
          .merge(
              String.join(" -> ", other.links()),
              sample.sizeBytes() / sample.chance(),
              Double::sum);
    }
  }

  private Cut result(Place place) {
    List<String> sharers =
        place.sharers.entrySet().stream()
            .filter(sharer -> sharer.getValue() >= SHARER_SHARE * place.shared.bytes())
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .limit(MAX_SHARERS)
            .map(Map.Entry::getKey)
            .toList();
    double intervalBytes =
        place.group.kind() == null
            ? (double) survey.pickIntervalBytes
            : place.group.live().meanIntervalBytes();
    return new Cut(
        place.link,
        place.freed.build(),
        place.shared.build(),
        sharers,
        place.loaders.size(),
        intervalBytes);
  }
}
