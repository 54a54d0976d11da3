package dev.statmem.sampler.bytecode;

import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.EngineUnavailableException;
import java.lang.instrument.Instrumentation;

/** The engine that weaves a countdown into each allocation. */
public final class BytecodeEngine {
  private BytecodeEngine() {}

  /** Hands over an agent's instrumentation, so that no self-attach is needed. */
  public static void useInstrumentation(Instrumentation instrumentation) {}

  /**
   * Starts the engine, paused.
   *
   * @throws EngineUnavailableException with the cause and the cure, leaving nothing woven
   */
  public static AllocationEngine start(AllocationSink sink, long intervalBytes) {
    throw new EngineUnavailableException("This build has no bytecode engine.");
  }
}
