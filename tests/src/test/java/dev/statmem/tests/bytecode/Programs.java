package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.H2Workload;
import dev.statmem.examples.workloads.JacksonWorkload;
import dev.statmem.examples.workloads.JavacWorkload;
import java.util.Map;
import java.util.function.LongSupplier;

/** Prints the checksums of three real programs. Under the agent, it checks their totals too. */
public final class Programs {
  private Programs() {}

  public static void main(String[] args) {
    run("H2", () -> H2Workload.run(3));
    run("Jackson", () -> JacksonWorkload.run(5));
    run("javac", () -> JavacWorkload.run(3));
  }

  private static void run(String name, LongSupplier program) {
    Sampler sampler = Statmem.current().orElse(null);
    Profile before = sampler == null ? null : sampler.snapshot();
    System.out.println(name + " " + program.getAsLong());
    if (sampler != null) {
      check(name, sampler.snapshot().since(before));
    }
  }

  private static void check(String name, Profile profile) {
    Estimate total = profile.heap().allocatedBytes();
    double noise = total.standardError() / total.value();
    double coverage = profile.health().coverage().orElseThrow();
    System.err.printf("%s: coverage %.3f, standard error %.3f%n", name, coverage, noise);
    assertTrue(noise < 0.02, name + " gave too few samples to tell");
    double allowed = profile.health().engine() == Engine.JVMTI ? 0.05 : 0.15;
    assertEquals(1, coverage, allowed + 5 * noise, name);
    Map<String, Long> counters = profile.health().counters();
    assertEquals(0, counters.getOrDefault("unwovenClasses", 0L), profile.health()::toString);
    assertEquals(0, profile.health().failures(), profile.health()::toString);
  }
}
