package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Statmem;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.tests.holders.Targets.Result;
import java.io.Serializable;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Small heaps, whose paths are known exactly. */
@SuppressWarnings({"JdkObsolete", "UnusedVariable", "ArrayRecordComponent"})
public final class PathScenarios {
  private static final String ROOT = "static Roots.first";
  private static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
  private static boolean sleeperWoke;

  private PathScenarios() {}

  static final class Roots {
    static Object first;
    static Object second;

    private Roots() {}
  }

  record Box(Object content) {}

  record Edit(byte[] text) {}

  static final class History {
    final LinkedList<Edit> undoStack = new LinkedList<>();
  }

  static final class Editor {
    static History history = new History();
    static Map<Integer, Edit> cache = new HashMap<>();

    private Editor() {}
  }

  public static void cacheAndUndoListShareObjects() {
    Targets targets = new Targets();
    for (int i = 0; i < 1_000; i++) {
      // The cache is nearer, and it has only the later edits.
      boolean cached = i >= 900;
      String holder =
          cached
              ? "static Editor.cache -> HashMap"
              : "static Editor.history -> History.undoStack -> LinkedList";
      Edit edit = targets.at(holder, new Edit(targets.at(holder + " -> Edit.text")));
      Editor.history.undoStack.add(edit);
      if (cached) {
        Editor.cache.put(i, edit);
      }
    }
    // Else the last edit would be as near by the list's tail as by the cache.
    Editor.history.undoStack.add(new Edit(null));
    targets.check();
  }

  static final class Lru extends LinkedHashMap<Integer, Object> {
    private static final long serialVersionUID = 1;
    Object extra;
  }

  public static void eachCollectionIsOneLink() {
    Targets targets = new Targets();
    List<Object> all = new ArrayList<>();
    String prefix = ROOT + " -> ArrayList -> Box.content -> ";
    Lru lru = new Lru();
    lru.extra = targets.at(prefix + "Lru.extra");
    for (Map<Integer, Object> map :
        List.<Map<Integer, Object>>of(
            new HashMap<>(),
            new TreeMap<>(),
            new ConcurrentHashMap<>(),
            new ConcurrentSkipListMap<>(),
            lru)) {
      for (int i = 0; i < 100; i++) {
        map.put(i << 16, targets.at(prefix + map.getClass().getSimpleName()));
      }
      all.add(new Box(map));
    }
    for (Collection<Object> collection :
        List.<Collection<Object>>of(
            new HashSet<>(),
            new ArrayDeque<>(),
            new ConcurrentLinkedQueue<>(),
            new CopyOnWriteArrayList<>(),
            Collections.synchronizedList(new LinkedList<>()))) {
      String name = collection.getClass().getName();
      for (int i = 0; i < 100; i++) {
        collection.add(targets.at(prefix + name.substring(name.lastIndexOf('.') + 1)));
      }
      all.add(new Box(collection));
    }
    Map<String, Object> nested = new HashMap<>();
    nested.put("key", new ArrayList<>(List.of(targets.at(prefix + "HashMap -> ArrayList"))));
    all.add(new Box(nested));
    all.add(new Box(new Edit[] {new Edit(targets.at(prefix + "Edit[] -> Edit.text"))}));
    Roots.first = all;
    targets.check();
  }

  interface Top {
    Object TOP = new ArrayList<>();
    int NUMBER = 1;
  }

  interface Left extends Top {
    List<Object> LEFT = new ArrayList<>();
  }

  interface Right extends Top, Serializable {
    long ONE = 1;
    List<Object> RIGHT = new ArrayList<>();
  }

  static class Base implements Left {
    static Object baseStatic;
    long number;
    Object inherited;
  }

  @SuppressWarnings("serial")
  static final class Derived extends Base implements Right, Left {
    Object before;
    static Object derivedStatic;
    int count;
    Object after;
  }

  @SuppressWarnings("serial")
  static final class Entry extends WeakReference<Object> implements Left, Right {
    final Object value;

    Entry(Object key, Object value) {
      super(key);
      this.value = value;
    }
  }

  public static void fieldsAreNamedAcrossInterfacesAndSuperclasses() {
    Targets targets = new Targets();
    Derived derived = new Derived();
    derived.inherited = targets.at(ROOT + " -> Derived.inherited");
    derived.before = targets.at(ROOT + " -> Derived.before");
    derived.after = targets.at(ROOT + " -> Derived.after");
    Base.baseStatic = targets.at("static Base.baseStatic");
    Derived.derivedStatic = targets.at("static Derived.derivedStatic");
    targets.at("static Top.TOP", Top.TOP);
    Left.LEFT.add(targets.at("static Left.LEFT -> ArrayList"));
    Right.RIGHT.add(targets.at("static Right.RIGHT -> ArrayList"));
    targets.at("class Derived", Derived.class);
    Roots.first = derived;
    Roots.second =
        new Entry(targets.at(Targets.NONE), targets.at("static Roots.second -> Entry.value"));
    targets.check();
  }

  public static void weakPathsDoNotCountAndSoftOnesComeLast() {
    Targets targets = new Targets();
    String list = ROOT + " -> ArrayList -> ";
    Object far = targets.at("static Roots.second -> Box.content -> Optional.value -> Edit.text");
    Roots.second = new Box(Optional.of(new Edit((byte[]) far)));
    Map<Object, Object> weakMap = new WeakHashMap<>();
    weakMap.put(far, targets.at(list + "WeakHashMap"));
    Roots.first =
        new ArrayList<>(
            List.of(
                weakMap,
                new WeakReference<>(far),
                new SoftReference<>(far),
                new WeakReference<>(new Box(targets.at(Targets.NONE))),
                new PhantomReference<>(targets.at(Targets.NONE), null),
                new SoftReference<>(
                    new Box(targets.at(list + "SoftReference.referent -> Box.content (soft)")))));
    targets.check();
  }

  public static void threadsAndLocalsHoldWhatNoStaticFieldDoes() {
    Targets targets = new Targets();
    Box local = new Box(null);
    targets.at("local in PathScenarios.threadsAndLocalsHoldWhatNoStaticFieldDoes", local);
    byte[] both = targets.at(ROOT + " -> Box.content -> Edit.text");
    Roots.first = new Box(new Edit(both));
    LOCAL.set(
        targets.at(
            "thread \"main\" -> Thread.threadLocals -> ThreadLocal in static PathScenarios.LOCAL"));
    Roots.second = Thread.currentThread();
    targets.check();
    Reference.reachabilityFence(local);
    Reference.reachabilityFence(both);
  }

  /** Not public, since it needs JDK 21. */
  static void aParkedVirtualThreadHoldsItsLocals() throws Exception {
    Targets targets = new Targets();
    CompletableFuture<Void> searched = new CompletableFuture<>();
    Runnable work = () -> park(targets, searched);
    Thread thread =
        (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
    while (thread.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    targets.check();
    searched.complete(null);
  }

  private static void park(Targets targets, CompletableFuture<Void> searched) {
    Box box = new Box(targets.at("local in PathScenarios.park -> Box.content"));
    searched.join();
    Reference.reachabilityFence(box);
  }

  record Ping(Object pong) {}

  record Pong(Ping ping) {}

  record Tree(Tree left, Tree right, Object leaf) {}

  public static void repeatsAreFolded() {
    Targets targets = new Targets();
    Ping ping = new Ping(targets.at(ROOT + " -> Ping.pong"));
    Tree tree =
        new Tree(null, null, targets.at("static Roots.second -> Tree.left|right -> Tree.leaf"));
    for (int i = 0; i < 1_000; i++) {
      ping = new Ping(new Pong(ping));
      tree = i % 3 == 0 ? new Tree(tree, null, null) : new Tree(null, tree, null);
    }
    Roots.first = ping;
    Roots.second = tree;
    targets.check();
  }

  public static void lambdasAreNamedAlikeInEveryRun() {
    Targets targets = new Targets();
    byte[] captured = targets.at(ROOT + " -> PathScenarios$$Lambda.arg$1");
    Roots.first = (Supplier<Object>) () -> captured;
    targets.check();
  }

  record Pool(Object queue) implements Executor {
    @Override
    public void execute(Runnable task) {}
  }

  public static void statmemIsNoHolder() {
    Targets targets = new Targets();
    Roots.first = Statmem.propagate(new Pool(targets.at(ROOT + " -> Pool.queue")));
    Roots.second = new OwnThread("unstarted", holding(targets.at(Targets.NONE)));
    targets.check();
  }

  private static Runnable holding(Object captured) {
    return () -> Reference.reachabilityFence(captured);
  }

  static final class Sleeper {
    static {
      sleeperWoke = true;
    }

    private Sleeper() {}
  }

  static final class Hostile {
    Sleeper sleeper;
    Object held;

    @Override
    public int hashCode() {
      throw new AssertionError();
    }

    @Override
    public boolean equals(Object other) {
      throw new AssertionError();
    }
  }

  public static void noneOfTheProgramsCodeRuns() {
    Targets targets = new Targets();
    Hostile hostile = targets.at(ROOT, new Hostile());
    hostile.held = targets.at(ROOT + " -> Hostile.held");
    Roots.first = hostile;
    Roots.second = Sleeper.class;
    targets.check();
    assertFalse(sleeperWoke);
  }

  public static void aSpentBudgetIsReported() {
    Targets targets = new Targets();
    Roots.first = targets.at(ROOT);
    Result late = targets.search(Duration.ofNanos(1), Targets.DEFAULT_BYTES);
    assertEquals(Map.of(), late.paths());
    assertTrue(
        late.notes().get(0).matches(".*stopped early.*of pause.*0 of 1 .*"), late.toString());
    for (long bytes = 1; bytes < 1 << 20; bytes = bytes * 3 + 50_000) {
      Result full = targets.search(Targets.NO_HURRY, bytes);
      assertTrue(full.notes().get(0).matches(".*stopped early.*native memory.*"), full.toString());
    }
    assertEquals(
        ROOT,
        Targets.text(
            targets.search(Duration.ofSeconds(Long.MAX_VALUE), Long.MAX_VALUE).paths().get(0)));
  }
}
