package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.holders.PathScenarios.Box;
import dev.statmem.tests.holders.PathScenarios.Edit;
import dev.statmem.tests.holders.PathScenarios.Ping;
import dev.statmem.tests.holders.PathScenarios.Pong;
import dev.statmem.tests.holders.PathScenarios.Roots;
import dev.statmem.tests.holders.Targets.Result;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Heaps so large for their budget that the walk must merge objects into groups. */
@SuppressWarnings("JdkObsolete")
public final class CrowdScenarios {
  private static final String FIRST = "static Roots.first -> ";
  private static final String SECOND = "static Roots.second -> ";

  /** The default budget's share for each of 10 million objects. */
  private static final long BYTES_PER_OBJECT = Targets.DEFAULT_BYTES / 10_000_000;

  private static final long HEAP_OBJECTS = 10_000_000;

  private CrowdScenarios() {}

  static final class Node {
    Node next;
    Node head;
    Object payload;
  }

  public static void leakAtTheEndOfAMillionNodesWithCycles() {
    Targets targets = new Targets(HEAP_OBJECTS);
    Node head = new Node();
    Node node = head;
    for (int i = 0; i < 1_000_000; i++) {
      node.next = new Node();
      node = node.next;
      node.head = head;
    }
    node.next = head;
    node.payload = targets.at(FIRST + "Node.next -> Node.payload");
    Roots.first = head;
    Roots.second = null;
    targets.check(1_000_000 * BYTES_PER_OBJECT);
  }

  /** Its items wait on the JVM's stack until the last node is done, so they must go untagged. */
  public static void longLinkedList() {
    Targets targets = new Targets(HEAP_OBJECTS);
    List<Object> list = new LinkedList<>();
    for (int i = 0; i < 400_000; i++) {
      list.add(new Box(i % 1_000 == 0 ? targets.at(FIRST + "LinkedList -> Box.content") : null));
    }
    Roots.first = list;
    Roots.second = null;
    targets.check(800_000 * BYTES_PER_OBJECT);
  }

  public static void longCycleOfTwoClasses() {
    Targets targets = new Targets(HEAP_OBJECTS);
    Ping ping = new Ping(targets.at(FIRST + "Ping.pong"));
    for (int i = 0; i < 250_000; i++) {
      ping = new Ping(new Pong(ping));
    }
    Roots.first = ping;
    Roots.second = null;
    targets.check(500_000 * BYTES_PER_OBJECT);
  }

  record Owners(Object a, Object b, Object c, Object d, Object e, Object f) {}

  record Pair(Edit key, Edit value) {}

  /** The same classes fill every container, so a mix-up between groups gives a wrong path. */
  public static void crowdsOfOneClassKeepTheirOwnHolders() {
    Targets targets = new Targets(HEAP_OBJECTS);
    Random random = new Random(5);
    List<Map<Integer, Object>> maps =
        List.of(new HashMap<>(), new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>());
    List<List<Object>> lists = List.of(new LinkedList<>(), new ArrayList<>());
    int count = 35_000;
    for (int i = 0; i < count; i++) {
      for (int owner = 0; owner < 6; owner++) {
        Object container = owner < 4 ? maps.get(owner) : lists.get(owner - 4);
        Pair pair = new Pair(new Edit(null), new Edit(null));
        if (random.nextInt(50) == 0) {
          String name = container.getClass().getSimpleName();
          String path = FIRST + "Owners." + (char) ('a' + owner) + " -> " + name;
          pair =
              new Pair(
                  new Edit(targets.at(path + " -> Pair.key -> Edit.text")),
                  new Edit(targets.at(path + " -> Pair.value -> Edit.text")));
        }
        if (owner < 4) {
          maps.get(owner).put(i * 31, pair);
        } else {
          lists.get(owner - 4).add(pair);
        }
      }
    }
    Roots.first =
        new Owners(maps.get(0), maps.get(1), maps.get(2), maps.get(3), lists.get(0), lists.get(1));
    Roots.second = null;
    targets.check(count * 27L * BYTES_PER_OBJECT);
  }

  public static void softCacheBesideALeakThatSharesItsObjects() {
    for (boolean cacheFirst : new boolean[] {true, false}) {
      Targets targets = new Targets(HEAP_OBJECTS);
      List<Object> cache = new ArrayList<>();
      List<Object> leak = new ArrayList<>();
      String soft =
          (cacheFirst ? FIRST : SECOND) + "ArrayList -> SoftReference.referent -> Edit.text (soft)";
      String strong = (cacheFirst ? SECOND : FIRST) + "ArrayList -> Edit.text";
      for (int i = 0; i < 80_000; i++) {
        boolean leaked = i % 2 == 0;
        Edit edit = new Edit(i % 101 == 0 ? targets.at(leaked ? strong : soft) : null);
        cache.add(new SoftReference<>(edit));
        if (leaked) {
          leak.add(edit);
        }
      }
      Roots.first = cacheFirst ? cache : leak;
      Roots.second = cacheFirst ? leak : cache;
      targets.check();
    }
  }

  public static void staticFieldClaimsACrowdThatALocalHoldsToo() {
    Targets targets = new Targets(HEAP_OBJECTS);
    List<Object> shared = new ArrayList<>();
    for (int i = 0; i < 50_000; i++) {
      shared.add(new Box(i % 100 == 0 ? targets.at(FIRST + "ArrayList -> Box.content") : null));
    }
    Object[] local = shared.toArray();
    Roots.first = shared;
    Roots.second = null;
    targets.check();
    Reference.reachabilityFence(local);
  }

  public static void aSearchThatStopsEarlyGivesWhatItHas() {
    Targets targets = new Targets(HEAP_OBJECTS);
    Object[] wide = new Object[2_000_000];
    Box filler = new Box(null);
    for (int i = 0; i < wide.length; i++) {
      wide[i] = i % 1_000 == 0 ? targets.at("") : i % 2 == 0 ? filler : new Box(null);
    }
    Roots.first = wide;
    Roots.second = null;
    Result result = targets.search(Targets.NO_HURRY, 12 << 20);
    assertTrue(result.notes().get(0).contains("stopped early"), result.notes().toString());
    int found = result.paths().size();
    assertTrue(found > 0 && found < 2_000, found + " found");
    result.paths().values().forEach(path -> assertEquals(FIRST + "Object[]", Targets.text(path)));
  }
}
