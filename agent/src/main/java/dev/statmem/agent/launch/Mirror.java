package dev.statmem.agent.launch;

import dev.statmem.internal.spi.Release;
import dev.statmem.internal.spi.SamplerServices;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows an object of one copy of the API as the same type of another copy, of the same release.
 * Interfaces get a proxy in either direction, and the immutable values are copied.
 */
public final class Mirror implements InvocationHandler {
  private final Object target;
  private final Class<?> targetType;

  private Mirror(Object target, Class<?> targetType) {
    this.target = target;
    this.targetType = targetType;
  }

  /** Returns the agent's sampler as a {@code Sampler} of another class loader. */
  static Object of(Object sampler, Class<?> foreignType, Instrumentation instrumentation) {
    try {
      requireSameRelease(foreignType, instrumentation);
      return proxy(
          sampler,
          twin(foreignType, Mirror.class),
          foreignType,
          twin(SamplerServices.class, foreignType));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("that copy of statmem-api is relocated or incomplete.", e);
    }
  }

  /** Returns the sampler of another copy of the API as one of ours. */
  public static SamplerServices ours(
      Object sampler, Class<?> foreignApi, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    requireSameRelease(foreignApi, instrumentation);
    return (SamplerServices)
        Objects.requireNonNull(
            carry(sampler, twin(SamplerServices.class, foreignApi), SamplerServices.class));
  }

  /** Throws unless a class of {@code dev.statmem} is of the agent's release. */
  public static void requireSameRelease(Class<?> foreignType, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Modules.openToAgent(instrumentation, foreignType.getModule());
    String version = Release.of(foreignType);
    if (!Release.VERSION.equals(version)) {
      throw new IllegalStateException(
          String.format(
              Release.MISMATCH,
              "statmem.jar " + Release.VERSION,
              "the program's Statmem " + version));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
      throws Throwable {
    @Nullable Object[] arguments = given == null ? new Object[0] : given;
    if (method.getName().equals("equals") && method.getDeclaringClass() == Object.class) {
      return arguments[0] != null
          && Proxy.isProxyClass(arguments[0].getClass())
          && Proxy.getInvocationHandler(arguments[0]) instanceof Mirror other
          && other.target.equals(target);
    }
    Class<?>[] types = method.getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      Class<?> type = twin(types[i], targetType);
      arguments[i] =
          type == List.class
              ? new Copier(targetType).copy(arguments[i])
              : carry(arguments[i], types[i], type);
      types[i] = type;
    }
    Method twin = twin(method.getDeclaringClass(), targetType).getMethod(method.getName(), types);
    try {
      return carry(twin.invoke(target, arguments), twin.getReturnType(), method.getReturnType());
    } catch (InvocationTargetException e) {
      throw e.getCause() == null ? e : e.getCause();
    }
  }

  /** Goes by the declared type, so that a listener's own state passes through untouched. */
  private static @Nullable Object carry(@Nullable Object value, Class<?> from, Class<?> to)
      throws ReflectiveOperationException {
    if (value == null || from == to) {
      return value;
    }
    return to.isInterface() ? proxy(value, from, to) : new Copier(to).copy(value);
  }

  private static Object proxy(Object value, Class<?> from, Class<?>... to) {
    return Proxy.newProxyInstance(to[0].getClassLoader(), to, new Mirror(value, from));
  }

  /** Returns the class of this name in the copy of the API that {@code neighbour} belongs to. */
  private static Class<?> twin(Class<?> type, Class<?> neighbour) throws ClassNotFoundException {
    return isOurs(type) ? Class.forName(type.getName(), false, neighbour.getClassLoader()) : type;
  }

  private static boolean isOurs(Class<?> type) {
    return type.getPackageName().startsWith("dev.statmem");
  }

  /** Copies one value, keeping shared parts shared. */
  private static final class Copier {
    /** A value class: the parameters of its widest constructor are named as its fields. */
    private record Shape(List<Field> fields, Constructor<?> constructor) {}

    private final Class<?> neighbour;
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();
    private final Map<Class<?>, Shape> shapes = new HashMap<>();

    Copier(Class<?> neighbour) {
      this.neighbour = neighbour;
    }

    @Nullable Object copy(@Nullable Object value) throws ReflectiveOperationException {
      if (value == null || value instanceof String || value instanceof Number) {
        return value;
      }
      Object copy = copies.get(value);
      if (copy == null) {
        copy = fresh(value);
        copies.put(value, copy);
      }
      return copy;
    }

    private Object fresh(Object value) throws ReflectiveOperationException {
      if (value instanceof List<?> list) {
        return Collections.unmodifiableList(copyAll(list));
      }
      if (value instanceof Set<?> set) {
        return Collections.unmodifiableSet(new LinkedHashSet<>(copyAll(set)));
      }
      if (value instanceof Map<?, ?> map) {
        Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          copy.put(copy(entry.getKey()), copy(entry.getValue()));
        }
        return Collections.unmodifiableMap(copy);
      }
      if (!isOurs(value.getClass())) {
        return value;
      }
      if (value instanceof Enum<?> constant) {
        return twin(constant.getDeclaringClass(), neighbour).getField(constant.name()).get(null);
      }
      Shape shape = shape(value.getClass());
      List<@Nullable Object> parts = new ArrayList<>();
      for (Field field : shape.fields) {
        Class<?> type = field.getType();
        // A profile's operations and a verdict's paces stay where their ledger is.
        parts.add(
            type.isInterface() && isOurs(type)
                ? carry(field.get(value), type, twin(type, neighbour))
                : copy(field.get(value)));
      }
      return shape.constructor.newInstance(parts.toArray());
    }

    private List<@Nullable Object> copyAll(Collection<?> values)
        throws ReflectiveOperationException {
      List<@Nullable Object> all = new ArrayList<>(values.size());
      for (Object value : values) {
        all.add(copy(value));
      }
      return all;
    }

    private Shape shape(Class<?> type) throws ReflectiveOperationException {
      Shape shape = shapes.get(type);
      if (shape == null) {
        Constructor<?> widest = null;
        for (Constructor<?> constructor : twin(type, neighbour).getDeclaredConstructors()) {
          if (widest == null || constructor.getParameterCount() > widest.getParameterCount()) {
            widest = constructor;
          }
        }
        if (widest == null) {
          throw new InstantiationException(type.getName());
        }
        widest.setAccessible(true);
        List<Field> fields = new ArrayList<>();
        for (Parameter parameter : widest.getParameters()) {
          fields.add(type.getDeclaredField(parameter.getName()));
        }
        fields.forEach(field -> field.setAccessible(true));
        shape = new Shape(fields, widest);
        shapes.put(type, shape);
      }
      return shape;
    }
  }
}
