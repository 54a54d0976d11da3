package dev.statmem.agent;

import dev.statmem.sampler.bytecode.BytecodeEngine;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code -javaagent:statmem.jar}. */
public final class Agent {
  private Agent() {}

  /** Called by the JVM before the program's {@code main}. */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    BytecodeEngine.useInstrumentation(instrumentation);
  }
}
