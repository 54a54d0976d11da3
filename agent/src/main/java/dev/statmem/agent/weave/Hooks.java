package dev.statmem.agent.weave;

import dev.statmem.Statmem;
import dev.statmem.internal.spi.Release;
import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Defines a template's copy in {@code java.lang}, and connects its fields to the sampler. */
public final class Hooks {
  /** The name of {@link StatmemAgent}'s copy in class files. */
  public static final String CLASS = "java/lang/StatmemAgent";

  private final Class<?> hook;
  private final List<String> connected = new ArrayList<>();

  /**
   * @throws IllegalStateException if an attach of another release has left its own copy
   */
  public Hooks(Instrumentation instrumentation, Class<?> template) {
    hook = AgentSupport.defineInJavaLang(instrumentation, template);
    // Woven code would throw at the program if it called a method which that copy lacks.
    String release = releaseOf(hook);
    if (!release.equals(Release.VERSION)) {
      throw new IllegalStateException(
          String.format(
                  Release.MISMATCH,
                  "statmem.jar " + Release.VERSION,
                  "what an attach of " + release + " has left in this JVM")
              + " Or restart the program.");
    }
  }

  private static String releaseOf(Class<?> hook) {
    try {
      return String.valueOf(hook.getField("RELEASE").get(null));
    } catch (ReflectiveOperationException e) {
      return "0.2.0"; // No other release that could attach lacks the field.
    }
  }

  /** Returns false if landmarks lead to an earlier agent's copy of Statmem already. */
  public boolean connectRegions() {
    Function<String, AutoCloseable> regions = Statmem::region;
    return connect("regions", regions);
  }

  public Class<?> type() {
    return hook;
  }

  /** Has some work run before the program's shutdown hooks, and returns false if it can't. */
  public boolean runBeforeShutdownHooks(Runnable first) {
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
  public long failures() {
    try {
      return ((AtomicLong) hook.getField("FAILURES").get(null)).get();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns false, and leaves the field as it is, if an earlier agent has set it. */
  public boolean connect(String field, Object value) {
    try {
      if (hook.getField(field).get(null) != null) {
        return false;
      }
      hook.getField(field).set(null, value);
      connected.add(field);
      return true;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Clears the fields that were set here, so that woven code which still runs does nothing. */
  public void disconnect() {
    try {
      for (String field : connected) {
        hook.getField(field).set(null, null);
      }
      connected.clear();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
