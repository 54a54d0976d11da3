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
import java.util.stream.Stream;

/** The main class of a child JVM: runs static methods, which assert with JUnit as tests do. */
public final class Scenarios {
  static final String ENGINE_PROPERTY = "scenario.engine";

  static final String PASSED = "passed ";

  private Scenarios() {}

  /** Returns the default options, with the engine that the parent chose. */
  public static SamplerOptions options() {
    return SamplerOptions.defaults()
        .withEngine(Engine.valueOf(System.getProperty(ENGINE_PROPERTY, "AUTO")));
  }

  /** Returns the full names of these methods of a class, or with none, of all its public ones. */
  static List<String> names(Class<?> scenarios, String... methods) {
    Stream<String> chosen =
        methods.length > 0
            ? Arrays.stream(methods)
            : Arrays.stream(scenarios.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .filter(method -> method.getParameterCount() == 0)
                .map(Method::getName)
                .sorted();
    List<String> names = chosen.map(method -> scenarios.getName() + "#" + method).toList();
    if (names.isEmpty()) {
      throw new IllegalArgumentException(scenarios + " has no public scenario.");
    }
    return names;
  }

  /** Each argument is a class's name and a method's, joined by "#". */
  public static void main(String[] args) throws ReflectiveOperationException {
    boolean failed = false;
    for (String name : args) {
      int hash = name.indexOf('#');
      Method method =
          Class.forName(name.substring(0, hash)).getDeclaredMethod(name.substring(hash + 1));
      method.setAccessible(true);
      long startNanos = System.nanoTime();
      try {
        method.invoke(null);
        long millis = (System.nanoTime() - startNanos) / 1_000_000;
        System.out.println(PASSED + method.getName() + " in " + millis + " ms");
      } catch (InvocationTargetException e) {
        System.out.println("FAILED " + method.getName());
        e.getCause().printStackTrace(System.out);
        Statmem.current().ifPresent(Sampler::close);
        failed = true;
      }
    }
    System.exit(failed ? 1 : 0);
  }
}
