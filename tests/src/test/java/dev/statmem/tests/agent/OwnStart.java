package dev.statmem.tests.agent;

import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;

/** A program that starts its own sampler, if told to after it has closed the agent's. */
public final class OwnStart {
  private OwnStart() {}

  public static void main(String[] args) throws Exception {
    Shop.main(new String[0]);
    if (args.length > 0) {
      Statmem.current().orElseThrow().close();
    }
    try (Sampler own = Statmem.start(SamplerOptions.defaults().withIntervalBytes(12_345))) {
      Shop.main(new String[0]);
      System.out.println("interval " + own.intervalBytes());
    }
  }
}
