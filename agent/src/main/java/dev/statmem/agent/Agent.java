package dev.statmem.agent;

import dev.statmem.agent.launch.Warnings;
import dev.statmem.agent.launch.Modules;
import dev.statmem.internal.spi.Release;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * The entry point of {@code -javaagent:statmem.jar}.
 *
 * <p>The JVM puts the jar last on the class path, so the program's own Statmem jars hide ours. That
 * is what we want if they are of this release. If not, the agent moves to a class loader of its
 * own. This class must therefore link to no other Statmem class before it has looked.
 */
public final class Agent {
  private Agent() {}

  /** Called by the JVM before the program's {@code main}. Exits if the agent can't start. */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    try {
      for (Module module : ModuleLayer.boot().modules()) {
        if (module.getName().startsWith("dev.statmem")) {
          Modules.openToAgent(instrumentation, module);
        }
      }
      ClassLoader loader = apiIsOurs() ? Agent.class.getClassLoader() : isolatedLoader();
      Class.forName("dev.statmem.agent.launch.Launch", true, loader)
          .getMethod("run", String.class, Instrumentation.class)
          .invoke(null, options == null ? "" : options, instrumentation);
    } catch (InvocationTargetException e) {
      stop(e.getCause() == null ? e : e.getCause());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      stop(e);
    }
  }

  private static boolean apiIsOurs() {
    try {
      return Release.VERSION.equals(Class.forName(Release.ANCHOR).getField("COMPILED").get(null));
    } catch (ReflectiveOperationException | LinkageError e) {
      return false;
    }
  }

  private static ClassLoader isolatedLoader() {
    URL jar = Agent.class.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader("statmem", new URL[] {jar}, ClassLoader.getPlatformClassLoader());
  }

  /** An exception that left {@code premain} would make the JVM abort as if it had crashed. */
  private static void stop(Throwable cause) {
    if (cause instanceof IllegalArgumentException || cause instanceof IllegalStateException) {
      Warnings.print(String.valueOf(cause.getMessage()));
    } else {
      Warnings.print("The agent did not start.");
      cause.printStackTrace();
    }
    System.exit(1);
  }
}
