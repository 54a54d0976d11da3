package dev.statmem.agent;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sampler that an attach finds running, in any class loader and of any release. */
final class OtherSampler {
  private final Object sampler;
  private final Class<?> api;
  private final Instrumentation instrumentation;

  private OtherSampler(Object sampler, Class<?> api, Instrumentation instrumentation) {
    this.sampler = sampler;
    this.api = api;
    this.instrumentation = instrumentation;
  }

  static @Nullable OtherSampler find(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    List<Class<?>> apis = new ArrayList<>();
    // The agent's comes first, since other copies of the API lead to it only as best they can.
    Class<?> hook = Class.forName(Object.class.getModule(), Hooks.CLASS.replace('/', '.'));
    if (hook != null && hook.getField("api").get(null) instanceof Class<?> agents) {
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
        return new OtherSampler(sampler.get(), api, instrumentation);
      }
    }
    return null;
  }

  /** Writes its profile, after a collection, as JSON. */
  void write(boolean holders, Path file) throws IOException, ReflectiveOperationException {
    Object profile =
        twin(Sampler.class)
            .getMethod(holders ? "snapshotWithHolders" : "snapshotAfterGc")
            .invoke(sampler);
    Class<?> exporter = exporterOf(profile);
    if (exporter == null) {
      Profiles.write(Mirror.copyOf(profile, instrumentation), file);
    } else {
      exporter.getMethod("write", profile.getClass(), Path.class).invoke(null, profile, file);
    }
  }

  /** Returns null if that copy has no statmem-exporters. */
  private @Nullable Class<?> exporterOf(Object profile) {
    try {
      Class<?> exporter = twin(Profiles.class);
      exporter.getMethod("write", profile.getClass(), Path.class);
      return exporter;
    } catch (ClassNotFoundException | NoSuchMethodException e) {
      return null;
    }
  }

  private Class<?> twin(Class<?> type) throws ClassNotFoundException {
    return Class.forName(type.getName(), true, api.getClassLoader());
  }
}
