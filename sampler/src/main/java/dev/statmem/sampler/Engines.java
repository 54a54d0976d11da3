package dev.statmem.sampler;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.bytecode.BytecodeEngine;
import dev.statmem.sampler.engine.jvmti.JvmtiEngine;
import dev.statmem.sampler.jvm.EngineUnavailableException;
import java.util.List;

/** Chooses the engine. */
final class Engines {
  private Engines() {}

  /** Starts an engine, paused. A fallback prints one warning, and adds it to {@code notes}. */
  static AllocationEngine start(SamplerOptions options, AllocationSink sink, List<String> notes) {
    if (options.engine() == Engine.BYTECODE) {
      return bytecode(sink);
    }
    boolean byName = options.engine() == Engine.JVMTI;
    try {
      return JvmtiEngine.start(sink, byName);
    } catch (EngineUnavailableException noJvmti) {
      if (byName) {
        throw new IllegalStateException(noJvmti.getMessage(), noJvmti);
      }
      return fallBack(sink, noJvmti, notes);
    }
  }

  private static AllocationEngine fallBack(
      AllocationSink sink, EngineUnavailableException noJvmti, List<String> notes) {
    AllocationEngine engine;
    try {
      engine = bytecode(sink);
    } catch (IllegalStateException noBytecode) {
      throw new IllegalStateException(
          "No engine can start. JVMTI: "
              + noJvmti.getMessage()
              + " Bytecode: "
              + noBytecode.getMessage(),
          noBytecode);
    }
    String warning =
        "Falling back to the bytecode engine, which slows each allocation and keeps the JIT from removing any. To refuse it, ask for Engine.JVMTI (the agent's engine=jvmti). Why: "
            + noJvmti.getMessage();
    notes.add(warning);
    // Not a logger: setting one up this early could take the host's choice of it away.
    System.err.println("statmem: WARNING: " + warning);
    return engine;
  }

  private static AllocationEngine bytecode(AllocationSink sink) {
    try {
      return BytecodeEngine.start(sink);
    } catch (EngineUnavailableException e) {
      throw new IllegalStateException(e.getMessage(), e);
    } catch (NoClassDefFoundError e) {
      throw new IllegalStateException(
          "The bytecode engine needs ByteBuddy and the module java.instrument, and found no "
              + e.getMessage()
              + ".",
          e);
    }
  }
}
