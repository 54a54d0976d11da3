package dev.statmem.agent;

import dev.statmem.agent.launch.Launch;
import dev.statmem.agent.launch.Modules;
import dev.statmem.agent.launch.Warnings;
import dev.statmem.internal.spi.Release;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/**
 * The entry point of {@code -javaagent:statmem.jar}.
 *
 * <p>The JVM puts the jar last on the class path, so the program's own Statmem jars hide ours. They
 * may be of another release, so until it has looked, this class uses only the API's constants.
 */
public final class Agent {
  private Agent() {}

  /**
   * Called by the JVM before the program's {@code main}. Beside an API of another release it only
   * warns. It exits if the agent can't start for any other reason.
   */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    try {
      for (Module module : ModuleLayer.boot().modules()) {
        if (module.getName().startsWith("dev.statmem")) {
          Modules.openToAgent(instrumentation, module);
        }
      }
      Object api = Class.forName("dev.statmem" + Release.ANCHOR).getField("COMPILED").get(null);
      if (Release.VERSION.equals(api)) {
        Launch.run(options == null ? "" : options, instrumentation);
      } else {
        Warnings.print(
            String.format(Release.MISMATCH, "statmem.jar " + Release.VERSION, "statmem-api " + api)
                + " The program runs without the agent.");
      }
    } catch (Throwable e) {
      stop(e);
    }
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
