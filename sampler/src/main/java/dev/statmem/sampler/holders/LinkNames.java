package dev.statmem.sampler.holders;

import dev.statmem.ledger.naming.ClassNames;
import dev.statmem.sampler.holders.HeapTypes.Field;
import dev.statmem.sampler.holders.Link.Role;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the numbers on a graph's edges into links. */
final class LinkNames {
  private static final Pattern OUTER_CLASSES = Pattern.compile("^[^$]+(\\$[^$]+)*\\$(?=\\p{L})");
  private static final String THREAD_LOCAL_MAP = "java.lang.ThreadLocal$ThreadLocalMap";

  private static final Pattern THREAD_NUMBER = Pattern.compile("\\d+$");
  private static final int MAX_THREAD_NAME = 80;

  private static final List<String> CONTAINERS =
      List.of(
          "org.springframework.",
          "org.apache.catalina.",
          "org.apache.coyote.",
          "org.apache.tomcat.",
          "org.eclipse.jetty.",
          "io.undertow.",
          "com.google.inject.",
          "io.quarkus.",
          "io.micronaut.");

  private static final Set<String> BEAN_FIELDS =
      Set.of(
          "DefaultSingletonBeanRegistry.singletonObjects",
          "DisposableBeanAdapter.bean",
          "HandlerMethod.bean");

  /** The type of a class's own link is negative. */
  private record Key(int type, int label, boolean chain) {}

  private final HeapWalk walk;
  private final HeapTypes types;
  private final Map<Key, Link> known = new HashMap<>();

  private final Map<Integer, String> threadNames;
  private final Map<String, Integer> poolSizes = new HashMap<>();

  /**
   * @param threadNames by node
   */
  LinkNames(HeapWalk walk, HeapTypes types, Map<Integer, String> threadNames) {
    this.walk = walk;
    this.types = types;
    this.threadNames = threadNames;
    threadNames.values().forEach(name -> poolSizes.merge(pool(name), 1, Integer::sum));
  }

  private static String pool(String threadName) {
    return THREAD_NUMBER.matcher(threadName).replaceFirst("*");
  }

  /** Names a pool's threads alike, so that what they hold adds up. */
  private String thread(int node) {
    String name = threadNames.get(node);
    if (name == null) {
      return "thread";
    }
    String shown = poolSizes.getOrDefault(pool(name), 0) > 1 ? pool(name) : name;
    return "thread \"" + shown.substring(0, Math.min(shown.length(), MAX_THREAD_NAME)) + "\"";
  }

  /** Returns a class's name without its package and, unless it is the JDK's, its outer classes. */
  static String shortName(Class<?> type) {
    // getSimpleName would load the outer class.
    String name = ClassNames.stable(type.getTypeName());
    name = name.substring(name.lastIndexOf('.') + 1);
    return HeapTypes.isJdk(type) ? name : OUTER_CLASSES.matcher(name).replaceFirst("");
  }

  boolean isProgramsLocal(int label) {
    Class<?> owner = walk.methodOwner(label);
    return owner == null || !HeapTypes.isOwn(owner);
  }

  Link ofRoot(int node, int label) {
    if (label == HeapGraph.LOADER) {
      return ofLoaderOf(node);
    }
    return Link.root(
        switch (label) {
          case HeapGraph.THREAD -> thread(node);
          case HeapGraph.JNI_GLOBAL -> "JNI global";
          case HeapGraph.JVM -> "JVM";
          case HeapGraph.CLEANER -> "cleaner";
          default -> {
            Class<?> owner = walk.methodOwner(label);
            String method = owner == null ? null : walk.methodName(label);
            yield owner == null || method == null
                ? "local"
                : "local in " + shortName(owner) + "." + method;
          }
        });
  }

  /** Names the loader of a class that can be unloaded. */
  Link ofLoaderOf(int type) {
    return loader(Objects.requireNonNull(types.classOf(type).getClassLoader()).getClass());
  }

  private static Link loader(Class<?> type) {
    return new Link(Role.LOADER, "loader " + shortName(type), "");
  }

  /** Names a thread's value by the reference to its {@code ThreadLocal}, if one is known. */
  static Link ofThreadLocal(@Nullable Link keyHolder) {
    String place = keyHolder == null || keyHolder.text().isEmpty() ? "" : " in " + keyHolder.text();
    return new Link(Role.THREAD_LOCAL, "ThreadLocal" + place, "");
  }

  Link ofClass(int type, int label) {
    return known.computeIfAbsent(new Key(-type, label, false), key -> nameInClass(type, label));
  }

  private Link nameInClass(int type, int label) {
    if (label == HeapGraph.LOADER) {
      return ofLoaderOf(type);
    }
    String name = shortName(types.classOf(type));
    return Link.root(
        label == HeapGraph.CLASS_PART
            ? "class " + name
            : "static " + name + "." + types.field(type, label).name());
  }

  /** Names an instance's reference; {@code chain} says that it leads to the same class. */
  Link ofInstance(int type, int label, boolean chain) {
    return known.computeIfAbsent(new Key(type, label, chain), this::name);
  }

  private Link name(Key key) {
    Class<?> owner = types.classOf(key.type());
    if (HeapTypes.isOwn(owner)) {
      return new Link(Role.HIDDEN, "", "");
    }
    if (key.label() == HeapGraph.ELEMENT) {
      return new Link(Role.PART, shortName(owner), "");
    }
    if (key.label() == HeapGraph.CLASS) {
      return nameInClass(key.type(), HeapGraph.CLASS_PART);
    }
    if (key.label() == HeapGraph.LOADER) {
      return loader(owner);
    }
    if (key.label() == HeapGraph.CLEANER) {
      return new Link(Role.JDK, "(its cleaner)", "");
    }
    Field field = types.field(key.type(), key.label());
    if (field.declarer() == ClassLoader.class && field.name().equals("classes")) {
      return loader(owner);
    }
    return new Link(role(key, field), shortName(owner), field.name());
  }

  private Role role(Key key, Field field) {
    Class<?> declarer = field.declarer();
    if (types.isSoft(key.type(), key.label())) {
      return Role.SOFT;
    }
    String name = declarer.getName();
    if (name.startsWith("java.util.") || name.startsWith(THREAD_LOCAL_MAP)) {
      if (isCollection(declarer)) {
        return Role.COLLECTION;
      }
      if (isNestedInCollection(declarer)) {
        return Role.PART;
      }
    }
    if (CONTAINERS.stream().anyMatch(name::startsWith)) {
      boolean beans = BEAN_FIELDS.contains(shortName(declarer) + "." + field.name());
      return beans ? Role.BEANS : Role.FRAMEWORK;
    }
    if (key.chain()) {
      return Role.CHAIN;
    }
    return HeapTypes.isJdk(declarer) ? Role.JDK : Role.PROGRAM;
  }

  private static boolean isCollection(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || type.getName().equals(THREAD_LOCAL_MAP);
  }

  /** Only for the JDK's classes, since it may load the outer class. */
  private static boolean isNestedInCollection(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return outer != null && isCollection(outer);
  }
}
