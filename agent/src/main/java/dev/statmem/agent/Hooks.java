package dev.statmem.agent;

import dev.statmem.Statmem;
import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Defines a template's copy in {@code java.lang}, and connects its fields to the sampler. */
final class Hooks {
  /** The name of {@link StatmemAgent}'s copy in class files. */
  static final String CLASS = "java/lang/StatmemAgent";

  private final Class<?> hook;
  private final List<String> connected = new ArrayList<>();

  Hooks(Instrumentation instrumentation, Class<?> template) {
    hook = AgentSupport.defineInJavaLang(instrumentation, template);
  }

  /** Returns false if landmarks lead to an earlier agent's copy of Statmem already. */
  boolean connectRegions() {
    Function<String, AutoCloseable> regions = Statmem::region;
    return connect("regions", regions);
  }

  /** Lets other copies of the API find this one, unless an earlier agent has done so. */
  void publishApi(Instrumentation instrumentation) {
    BiFunction<Object, Class<?>, Object> mirror =
        (sampler, type) -> Mirror.of(sampler, type, instrumentation);
    connect("mirror", mirror);
    connect("api", Statmem.class);
  }

  Class<?> type() {
    return hook;
  }

  /** Has some work run before the program's shutdown hooks, and returns false if it can't. */
  boolean runBeforeShutdownHooks(Runnable first) {
    UnaryOperator<Runnable> wrap =
        hooks ->
            () -> {
              try {
                first.run();
              } finally {
                hooks.run();
              }
            };
    try {
      hook.getMethod("wrapShutdownHooks", UnaryOperator.class).invoke(null, wrap);
      return true;
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }

  /** Returns how many calls from woven code have failed. */
  long failures() {
    try {
      return ((AtomicLong) hook.getField("FAILURES").get(null)).get();
    } catch (ReflectiveOperationException e) {
      throw foreign(e);
    }
  }

  /** Returns false, and leaves the field as it is, if an earlier agent has set it. */
  boolean connect(String field, Object value) {
    try {
      if (hook.getField(field).get(null) != null) {
        return false;
      }
      hook.getField(field).set(null, value);
      connected.add(field);
      return true;
    } catch (ReflectiveOperationException e) {
      throw foreign(e);
    }
  }

  /** Clears the fields that were set here, so that woven code which still runs does nothing. */
  void disconnect() {
    try {
      for (String field : connected) {
        hook.getField(field).set(null, null);
      }
      connected.clear();
    } catch (ReflectiveOperationException e) {
      throw foreign(e);
    }
  }

  private static IllegalStateException foreign(ReflectiveOperationException cause) {
    return new IllegalStateException(
        "Another release of statmem.jar is an agent of this JVM too; keep one.", cause);
  }
}
