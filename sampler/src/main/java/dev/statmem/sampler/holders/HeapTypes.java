package dev.statmem.sampler.holders;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The loaded classes, numbered from 1, and their fields as JVMTI numbers them. It loads and
 * initialises no class, and keeps these from being unloaded during a search.
 */
final class HeapTypes {
  /** How the walk treats a class's instances. The shim knows the ordinals. */
  enum Kind {
    PLAIN,
    /** Refers to nothing. */
    LEAF,
    /** Part of the sampler, so never a holder; or a class that was not listed. */
    IGNORED,
    /** A weak, phantom or final reference. */
    WEAK,
    SOFT,
    /** A thread's entry for one {@code ThreadLocal}. */
    KEYED,
    /** One of the references by which the JDK cleans up after an object. */
    CLEANER
  }

  record Field(Class<?> declarer, String name) {}

  private static final String SAMPLER = "dev.statmem.sampler.";
  private static final List<String> OWN_PACKAGES =
      List.of(
          "dev.statmem.shaded.",
          SAMPLER,
          "dev.statmem.internal.",
          "dev.statmem.ledger.",
          "dev.statmem.export.",
          "dev.statmem.agent.");

  /** The loaders by which launchers run a whole program, and which last as long as it does. */
  private static final Set<String> LAUNCHERS =
      Set.of(
          "org.springframework.boot.loader.launch.LaunchedClassLoader",
          "org.springframework.boot.loader.LaunchedURLClassLoader",
          "io.quarkus.bootstrap.runner.RunnerClassLoader",
          "com.sun.tools.javac.launcher.MemoryClassLoader",
          "com.sun.tools.javac.launcher.Main$MemoryClassLoader");

  private static final Set<String> CLEANERS =
      Set.of(
          "jdk.internal.ref.PhantomCleanable",
          "jdk.internal.ref.Cleaner",
          "java.lang.ref.Finalizer");

  private static final Set<Class<?>> BOXES =
      Set.of(Long.class, Integer.class, Short.class, Double.class, Float.class, Character.class);

  private final List<ClassLoader> lastingLoaders = new ArrayList<>();
  private final Class<?>[] classes;
  private final Function<Class<?>, List<String>> fieldNames;
  private final Map<Class<?>, List<String>> knownFields = new HashMap<>();
  private final int[] softReferents;
  private final Kind[] kinds;
  private final boolean[] unloadable;

  HeapTypes(Class<?>[] classes, Function<Class<?>, List<String>> fieldNames) {
    this.classes = classes;
    this.fieldNames = fieldNames;
    addLasting(ClassLoader.getSystemClassLoader());
    addLasting(HeapTypes.class.getClassLoader());
    softReferents = new int[classes.length + 1];
    Arrays.setAll(
        softReferents,
        type ->
            type > 0 && SoftReference.class.isAssignableFrom(classOf(type))
                ? referenceField(type, "referent")
                : Integer.MAX_VALUE);
    kinds = new Kind[classes.length + 1];
    kinds[0] = Kind.IGNORED;
    unloadable = new boolean[classes.length + 1];
    for (int type = 1; type <= classes.length; type++) {
      kinds[type] = kindOf(classOf(type));
      unloadable[type] = !lasts(classOf(type).getClassLoader());
    }
  }

  private void addLasting(@Nullable ClassLoader loader) {
    for (ClassLoader next = loader; next != null; next = next.getParent()) {
      lastingLoaders.add(next);
    }
  }

  /** Returns whether the class lives only as long as something holds its loader. */
  boolean isUnloadable(int type) {
    return unloadable[type];
  }

  @SuppressWarnings("ReferenceEquality") // A loader's equals is the program's code.
  private boolean lasts(@Nullable ClassLoader loader) {
    for (ClassLoader lasting : lastingLoaders) {
      if (lasting == loader) {
        return true;
      }
    }
    return loader == null || LAUNCHERS.contains(loader.getClass().getName());
  }

  @SuppressWarnings("ReferenceEquality") // A loader's equals is the program's code.
  boolean haveOneLoader(int node, int other) {
    return isClass(node)
        && isClass(other)
        && classOf(node).getClassLoader() == classOf(other).getClassLoader();
  }

  /** Returns whether paths begin at a node: the JVM's roots, or a class that lasts. */
  boolean isStart(int node) {
    return node <= count() && !unloadable[node];
  }

  /** As that, without Statmem's own classes. */
  boolean isRoot(int node) {
    return isStart(node) && (node == HeapGraph.ROOTS || !isOwn(classOf(node)));
  }

  /** Returns whether a node of the graph is a class. */
  boolean isClass(int node) {
    return node != HeapGraph.ROOTS && node <= count();
  }

  /** Returns whether a class is Statmem's, and so has no place in a path. */
  static boolean isOwn(Class<?> type) {
    return type.getClassLoader() == HeapTypes.class.getClassLoader()
        && (type.getPackageName().equals("dev.statmem")
            || OWN_PACKAGES.stream().anyMatch(type.getTypeName()::startsWith));
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  private static boolean isThreadLocalEntry(Class<?> type) {
    return type.getName().equals("java.lang.ThreadLocal$ThreadLocalMap$Entry");
  }

  int count() {
    return classes.length;
  }

  Class<?> classOf(int type) {
    return classes[type - 1];
  }

  Kind kind(int type) {
    return kinds[type];
  }

  private static Kind kindOf(Class<?> loaded) {
    if (loaded.isArray() ? loaded.getComponentType().isPrimitive() : BOXES.contains(loaded)) {
      return Kind.LEAF;
    }
    if (loaded == Class.class || (isOwn(loaded) && loaded.getName().startsWith(SAMPLER))) {
      return Kind.IGNORED;
    }
    if (isThreadLocalEntry(loaded)) {
      return Kind.KEYED;
    }
    if (Reference.class.isAssignableFrom(loaded)) {
      if (lineage(loaded).stream().anyMatch(type -> CLEANERS.contains(type.getName()))) {
        return Kind.CLEANER;
      }
      return SoftReference.class.isAssignableFrom(loaded) ? Kind.SOFT : Kind.WEAK;
    }
    return Kind.PLAIN;
  }

  /** Returns the index of one of {@code Reference}'s fields in a subclass, and else -1. */
  int referenceField(int type, String name) {
    Class<?> loaded = classOf(type);
    return Reference.class.isAssignableFrom(loaded)
        ? interfaceFieldCount(loaded) + declared(Reference.class).indexOf(name)
        : -1;
  }

  /** Returns whether an edge of an instance is a soft reference's. */
  boolean isSoft(int type, int label) {
    return label == softReferents[type];
  }

  /**
   * Returns a field by its index. JVMTI counts the fields of all interfaces first, each interface
   * once, and then those of each class from {@code Object} down, static or not.
   */
  Field field(int type, int index) {
    Class<?> loaded = classOf(type);
    int rest = index - interfaceFieldCount(loaded);
    for (Class<?> declarer : lineage(loaded)) {
      List<String> names = declared(declarer);
      if (rest >= 0 && rest < names.size()) {
        return new Field(declarer, names.get(rest));
      }
      rest -= names.size();
    }
    return new Field(loaded, "?");
  }

  private static List<Class<?>> lineage(Class<?> type) {
    List<Class<?>> lineage = new ArrayList<>();
    for (Class<?> next = type; next != null; next = next.getSuperclass()) {
      lineage.add(0, next);
    }
    return lineage;
  }

  private int interfaceFieldCount(Class<?> type) {
    Set<Class<?>> interfaces = new HashSet<>();
    lineage(type).forEach(ancestor -> addInterfaces(ancestor, interfaces));
    return interfaces.stream().mapToInt(each -> declared(each).size()).sum();
  }

  private static void addInterfaces(Class<?> type, Set<Class<?>> interfaces) {
    for (Class<?> direct : type.getInterfaces()) {
      if (interfaces.add(direct)) {
        addInterfaces(direct, interfaces);
      }
    }
  }

  private List<String> declared(Class<?> type) {
    return knownFields.computeIfAbsent(type, fieldNames);
  }
}
