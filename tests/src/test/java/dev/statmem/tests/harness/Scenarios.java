package dev.statmem.tests.harness;

import dev.statmem.Engine;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;

/** The main class of a child JVM: runs static methods, which assert with JUnit as tests do. */
public final class Scenarios {
  static final String ENGINE_PROPERTY = "scenario.engine";

  private Scenarios() {}

  /** Returns the default options, with the engine that the parent chose. */
  public static SamplerOptions options() {
    return SamplerOptions.defaults()
        .withEngine(Engine.valueOf(System.getProperty(ENGINE_PROPERTY, "AUTO")));
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    boolean failed = false;
    for (String className : args[0].split(",", -1)) {
      failed |= anyFails(Class.forName(className), List.of(args).subList(1, args.length));
    }
    System.exit(failed ? 1 : 0);
  }

  private static boolean anyFails(Class<?> scenarios, List<String> names)
      throws ReflectiveOperationException {
    if (names.isEmpty()) {
      names =
          Arrays.stream(scenarios.getDeclaredMethods())
              .filter(
                  method ->
                      Modifier.isPublic(method.getModifiers()) && method.getParameterCount() == 0)
              .map(Method::getName)
              .sorted()
              .toList();
    }
    boolean failed = names.isEmpty();
    for (String name : names) {
      Method method = scenarios.getDeclaredMethod(name);
      method.setAccessible(true);
      long startNanos = System.nanoTime();
      try {
        method.invoke(null);
        System.out.println(
            "passed " + name + " in " + (System.nanoTime() - startNanos) / 1_000_000 + " ms");
      } catch (InvocationTargetException e) {
        System.out.println("FAILED " + name);
        e.getCause().printStackTrace(System.out);
        Statmem.current().ifPresent(Sampler::close);
        failed = true;
      }
    }
    return failed;
  }
}
