package dev.statmem.sampler.holders;

import dev.statmem.sampler.holders.Link.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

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
      case PROGRAM, JDK -> new FoldedPath(with(link), soft, Place.OUTSIDE);
    };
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
