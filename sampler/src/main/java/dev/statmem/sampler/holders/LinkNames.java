package dev.statmem.sampler.holders;

import dev.statmem.sampler.holders.HeapTypes.Field;
import dev.statmem.sampler.holders.Link.Role;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Turns the numbers on a graph's edges into links. */
final class LinkNames {
  /** The counter and the address in a hidden class's name, which differ from run to run. */
  private static final Pattern PER_RUN =
      Pattern.compile("(?<=\\$\\$Lambda)\\$\\d+|/0x\\p{XDigit}+");

  private static final Pattern OUTER_CLASSES = Pattern.compile("^[^$]+(\\$[^$]+)*\\$(?=\\p{L})");
  private static final String THREAD_LOCAL_MAP = "java.lang.ThreadLocal$ThreadLocalMap";

  private record Key(int type, int label, boolean chain) {}

  private final HeapWalk walk;
  private final HeapTypes types;
  private final Map<Key, Link> known = new HashMap<>();

  LinkNames(HeapWalk walk, HeapTypes types) {
    this.walk = walk;
    this.types = types;
  }

  /** Returns a class's name without its package and, unless it is the JDK's, its outer classes. */
  static String shortName(Class<?> type) {
    // getSimpleName would load the outer class.
    String name = PER_RUN.matcher(type.getTypeName()).replaceAll("");
    name = name.substring(name.lastIndexOf('.') + 1);
    return HeapTypes.isJdk(type) ? name : OUTER_CLASSES.matcher(name).replaceFirst("");
  }

  boolean isProgramsLocal(int label) {
    Class<?> owner = walk.methodOwner(label);
    return owner == null || !HeapTypes.isOwn(owner);
  }

  Link ofRoot(int label) {
    return Link.root(
        switch (label) {
          case HeapGraph.THREAD -> "thread";
          case HeapGraph.JNI_GLOBAL -> "JNI global";
          case HeapGraph.JVM -> "JVM";
          default -> {
            Class<?> owner = walk.methodOwner(label);
            String method = owner == null ? null : walk.methodName(label);
            yield owner == null || method == null
                ? "local"
                : "local in " + shortName(owner) + "." + method;
          }
        });
  }

  Link ofClass(int type, int label) {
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
    Field field = types.field(key.type(), key.label());
    return new Link(role(key, field.declarer()), shortName(owner), field.name());
  }

  private Role role(Key key, Class<?> declarer) {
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
