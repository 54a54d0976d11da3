package dev.statmem.export.common;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers distinct values from 0, in the order that they are first seen. For one thread. */
public final class Index<T> {
  private final Map<T, Integer> numbers = new HashMap<>();
  private final List<T> values = new ArrayList<>();

  /** Returns the value's number, and gives it the next one if it is new. */
  public int of(T value) {
    Integer known = numbers.get(value);
    if (known != null) {
      return known;
    }
    numbers.put(value, values.size());
    values.add(value);
    return values.size() - 1;
  }

  /** Returns the values by number. The list grows with the index. */
  public List<T> values() {
    return values;
  }
}
