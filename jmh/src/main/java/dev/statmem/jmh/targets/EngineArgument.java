package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;

/** A child's first argument: the name of an engine, or {@link #NONE} for the control. */
final class EngineArgument {
  static final String NONE = "no sampler";

  private EngineArgument() {}

  static SamplerOptions options(String argument) {
    return SamplerOptions.defaults().withEngine(Engine.valueOf(argument));
  }

  /** Starts a sampler that runs until the JVM ends, unless this is the control. */
  static void start(String argument) {
    if (!argument.equals(NONE)) {
      Statmem.start(options(argument));
    }
  }
}
