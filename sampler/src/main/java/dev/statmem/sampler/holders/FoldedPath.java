package dev.statmem.sampler.holders;

import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.sampler.holders.Link.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * A path from a root, kept short as it grows, so that the objects in one structure share it.
 *
 * @param soft whether it crosses a soft reference
 * @param place where its last reference lies in one of the JDK's collections
 */
record FoldedPath(List<Link> links, boolean soft, Place place) {
  enum Place {
    OUTSIDE,
    IN_COLLECTION,
    IN_PART
  }

  static final FoldedPath EMPTY = new FoldedPath(List.of(), false, Place.OUTSIDE);
  static final int MAX_LINKS = 16;
  static final Link GAP = Link.root("...");
  private static final Link FRAMEWORK = new Link(Role.FOLDED, HolderGroup.FRAMEWORK_LINK, "");
  private static final Link BEANS = new Link(Role.FOLDED, HolderGroup.BEANS_LINK, "");

  /** Returns this path with one more reference at its end. */
  FoldedPath then(Link link) {
    return switch (link.role()) {
      case HIDDEN -> new FoldedPath(links, soft, Place.OUTSIDE);
      case PART ->
          place == Place.OUTSIDE
              ? new FoldedPath(with(link), soft, place)
              : new FoldedPath(links, soft, Place.IN_PART);
      // One collection straight behind another is its storage: a set's map, or a wrapped list.
      case COLLECTION ->
          place == Place.IN_COLLECTION
              ? this
              : new FoldedPath(
                  with(new Link(Role.COLLECTION, link.owner(), "")), soft, Place.IN_COLLECTION);
      case CHAIN -> new FoldedPath(withChain(link), soft, Place.OUTSIDE);
      case SOFT -> new FoldedPath(with(link), true, Place.OUTSIDE);
      case FRAMEWORK -> withoutBoilerplate().plus(link, Place.OUTSIDE);
      // The container's map of beans is folded as a collection's storage is.
      case BEANS -> upTo(frameworkStart()).plus(BEANS, Place.IN_COLLECTION);
      case LOADER -> plus(link, Place.IN_COLLECTION);
      case THREAD_LOCAL ->
          (place == Place.OUTSIDE ? this : upTo(links.size() - 1)).plus(link, Place.OUTSIDE);
      case PROGRAM, JDK, FOLDED -> plus(link, Place.OUTSIDE);
    };
  }

  private FoldedPath plus(Link link, Place next) {
    return new FoldedPath(with(link), soft, next);
  }

  private FoldedPath upTo(int size) {
    return new FoldedPath(links.subList(0, size), soft, place);
  }

  /** Returns the index after the last link that is a root, the program's or a library's. */
  private int frameworkStart() {
    int start = links.size();
    while (start > 1 && links.get(start - 1).role() != Role.PROGRAM) {
      start--;
    }
    return start;
  }

  /**
   * Keeps the last of the container's fields in a row. With the one to come that leaves two, so a
   * leak inside the container shows both its table and its entry.
   */
  private FoldedPath withoutBoilerplate() {
    List<Integer> fields =
        IntStream.range(frameworkStart(), links.size())
            .filter(i -> links.get(i).role() == Role.FRAMEWORK)
            .boxed()
            .toList();
    if (fields.size() < 2) {
      return this;
    }
    List<Link> shorter = new ArrayList<>(links.subList(0, fields.get(0)));
    if (!shorter.get(shorter.size() - 1).equals(FRAMEWORK)) {
      shorter.add(FRAMEWORK);
    }
    shorter.addAll(links.subList(fields.get(fields.size() - 1), links.size()));
    return new FoldedPath(shorter, soft, place);
  }

  List<String> texts() {
    return links.stream().map(Link::text).toList();
  }

  /** Merges the steps through a tree, in any order, into one: {@code Node.left|right}. */
  private List<Link> withChain(Link link) {
    int lastIndex = links.size() - 1;
    Link last = links.get(lastIndex);
    if (last.role() != Role.CHAIN || !last.owner().equals(link.owner())) {
      return with(link);
    }
    Set<String> fields = new TreeSet<>(List.of(last.field().split("\\|", -1)));
    fields.add(link.field());
    List<Link> merged = new ArrayList<>(links);
    merged.set(lastIndex, new Link(Role.CHAIN, link.owner(), String.join("|", fields)));
    return merged;
  }

  /** Adds a link or, if the path has been there before, cuts the loop. */
  private List<Link> with(Link link) {
    for (int i = links.size() - 1; i >= 0; i--) {
      if (links.get(i).equals(link)) {
        return List.copyOf(links.subList(0, i + 1));
      }
      // The same JDK class on both sides of the program's field is two structures, not a loop.
      if (link.role() != Role.PROGRAM && links.get(i).role() == Role.PROGRAM) {
        break;
      }
    }
    List<Link> longer = new ArrayList<>(links);
    longer.add(link);
    if (longer.size() > MAX_LINKS) {
      longer.remove(MAX_LINKS / 2);
      longer.set(MAX_LINKS / 2, GAP);
    }
    return longer;
  }
}
