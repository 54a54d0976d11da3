package dev.statmem.agent.launch;

import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Lets the agent work with Statmem jars that the program has on its module path. */
public final class Modules {
  private Modules() {}

  /** Opens the module's Statmem packages, and no others. An unnamed module is open already. */
  public static void openToAgent(Instrumentation instrumentation, Module module) {
    if (!module.isNamed()) {
      return;
    }
    Map<String, Set<Module>> packages = new HashMap<>();
    for (String name : module.getPackages()) {
      if (name.startsWith("dev.statmem")) {
        packages.put(name, Set.of(Modules.class.getModule()));
      }
    }
    instrumentation.redefineModule(module, Set.of(), packages, packages, Set.of(), Map.of());
  }
}
