package dev.statmem.agent;

import dev.statmem.Statmem;
import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.Instrumentation;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Defines {@link StatmemAgent}'s copy in {@code java.lang}, and connects it to the sampler. */
final class Hooks {
  /** The copy's name in class files. */
  static final String CLASS = "java/lang/StatmemAgent";

  private final Class<?> hook;

  /** Leaves the connections of an earlier {@code -javaagent} as they are. */
  Hooks(Instrumentation instrumentation) {
    hook = AgentSupport.defineInJavaLang(instrumentation, StatmemAgent.class);
    Function<String, AutoCloseable> regions = Statmem::region;
    BiFunction<Object, Class<?>, Object> mirror =
        (sampler, type) -> Mirror.of(sampler, type, instrumentation);
    connect("regions", regions);
    connect("mirror", mirror);
    connect("api", Statmem.class);
  }

  /** Returns false if an earlier {@code -javaagent} tracks direct buffers already. */
  boolean connectDirectBuffers(Function<Object, @Nullable AutoCloseable> track) {
    return connect("directBuffers", track);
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

  private boolean connect(String field, Object value) {
    try {
      if (hook.getField(field).get(null) != null) {
        return false;
      }
      hook.getField(field).set(null, value);
      return true;
    } catch (ReflectiveOperationException e) {
      throw foreign(e);
    }
  }

  private static IllegalStateException foreign(ReflectiveOperationException cause) {
    return new IllegalStateException(
        "Another release of statmem.jar is an agent of this JVM too; keep one.", cause);
  }
}
