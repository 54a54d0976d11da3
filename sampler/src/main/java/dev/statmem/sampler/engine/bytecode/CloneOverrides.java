package dev.statmem.sampler.engine.bytecode;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a call to {@code clone()} ran the native method, from the class files that the
 * weaver has seen. Reflection could tell too, but it loads classes.
 */
final class CloneOverrides implements BiPredicate<Class<?>, @Nullable String> {
  private static final int MAX_CLASSES = 16_384;

  private final Set<String> classNames = ConcurrentHashMap.newKeySet();

  void add(String className) {
    if (!isFull()) {
      classNames.add(className);
    }
  }

  /** Returns whether overrides may have been forgotten, so that their clones count twice. */
  boolean isFull() {
    return classNames.size() >= MAX_CLASSES;
  }

  /** Returns whether no class overrides it, from {@code start} up, or from the type itself. */
  @Override
  public boolean test(Class<?> type, @Nullable String start) {
    boolean searching = start == null;
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      searching |= each.getName().equals(start);
      if (searching && classNames.contains(each.getName())) {
        return false;
      }
    }
    return searching;
  }
}
