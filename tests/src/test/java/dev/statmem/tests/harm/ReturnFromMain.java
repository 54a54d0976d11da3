package dev.statmem.tests.harm;

import dev.statmem.Sampler;
import dev.statmem.tests.contract.Kit;

/**
 * Returns from main at interval 0. The launcher then attaches a new thread to end the JVM, which
 * allocates before it has a name or an id.
 */
public final class ReturnFromMain {
  private ReturnFromMain() {}

  public static void main(String[] args) {
    Sampler sampler = Kit.sampler(0);
    sampler.subscribe(sample -> sample.threadName().length());
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  var health = sampler.snapshotAfterGc().health();
                  System.out.println(
                      health.failures()
                          + health.counters().getOrDefault("listenerFailures", 0L)
                          + " failures");
                }));
  }
}
