package dev.statmem.agent.attach;

import dev.statmem.Profile;
import dev.statmem.Statmem;
import dev.statmem.agent.launch.Mirror;
import dev.statmem.agent.weave.Hooks;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sampler that an attach finds running, in any class loader. */
final class OtherSampler {
  private final SamplerServices sampler;
  private final Class<?> api;

  private OtherSampler(SamplerServices sampler, Class<?> api) {
    this.sampler = sampler;
    this.api = api;
  }

  /**
   * @throws IllegalStateException if it, or the JVM's agent, is of another release
   */
  static @Nullable OtherSampler find(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    List<Class<?>> apis = new ArrayList<>();
    // The agent's comes first, since other copies of the API only lead to it.
    Class<?> hook = Class.forName(Object.class.getModule(), Hooks.CLASS.replace('/', '.'));
    if (hook != null && hook.getField("api").get(null) instanceof Class<?> agents) {
      Mirror.requireSameRelease(agents, instrumentation);
      apis.add(agents);
    }
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (type.getName().equals(Statmem.class.getName())) {
        apis.add(type);
      }
    }
    for (Class<?> api : apis) {
      Optional<?> sampler = (Optional<?>) api.getMethod("current").invoke(null);
      if (sampler.isPresent()) {
        return new OtherSampler(Mirror.ours(sampler.get(), api, instrumentation), api);
      }
    }
    return null;
  }

  Profile snapshot(SnapshotRequest request) {
    return sampler.snapshot(request);
  }

  void mark(String label) throws ReflectiveOperationException {
    api.getMethod("mark", String.class).invoke(null, label);
  }
}
