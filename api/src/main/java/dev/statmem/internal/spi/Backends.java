package dev.statmem.internal.spi;

import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import java.util.Iterator;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the sampler's jar, and knows which sampler runs. */
public final class Backends {
  /** Defined by the agent before the program starts. Looking for it searches no class path. */
  private static final String AGENT_HOOK = "java.lang.StatmemAgent";

  /** Why the agent can't be reached, if so. Only the class's initialiser writes it. */
  private static @Nullable String unreachable;

  /** The way to the agent, if there is one and it has another copy of this class. */
  private static final @Nullable AgentBackend AGENT = linkToAgent();

  // Written under the class's lock; read by anyone.
  private static volatile @Nullable Backend running = AGENT;

  // Guarded by the class's lock.
  private static @Nullable Backend provisional;

  private Backends() {}

  public static @Nullable Backend running() {
    return running;
  }

  public static synchronized Sampler start(SamplerOptions options) {
    if (unreachable != null) {
      // A second sampler would share the agent's hooks in java.lang.
      throw new IllegalStateException(unreachable);
    }
    if (provisional != null) {
      provisional.sampler().ifPresent(Sampler::close);
    }
    if (running != AGENT || (AGENT != null && AGENT.isSampling())) {
      throw new IllegalStateException(
          "A Statmem sampler is already running in this JVM"
              + (agentHook() == null ? "" : ", which has -javaagent:statmem.jar")
              + ". Use Statmem.current() to reach it, or close it first.");
    }
    SamplerProvider provider = provider();
    Release.require("statmem-sampler", provider.version());
    Backend backend = provider.start(options);
    running = backend;
    return backend.sampler().orElseThrow();
  }

  /** Starts a sampler that the next {@link #start} replaces, where it would otherwise throw. */
  public static synchronized Sampler startProvisional(SamplerOptions options) {
    Sampler sampler = start(options);
    provisional = running;
    return sampler;
  }

  public static synchronized boolean isProvisional() {
    return provisional != null;
  }

  /** Makes room for the next start. */
  public static synchronized void stopped(Backend backend) {
    if (running == backend) {
      running = AGENT;
      provisional = null;
    }
  }

  private static @Nullable AgentBackend linkToAgent() {
    Class<?> hook = agentHook();
    try {
      if (hook == null || !(hook.getField("api").get(null) instanceof Class<?> api)) {
        return null;
      }
      Release.require("statmem.jar", Release.of(api));
      boolean isThisCopy = api.getMethod("region", String.class).getReturnType() == Region.class;
      return isThisCopy ? null : new AgentBackend(hook, api);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      unreachable =
          e instanceof IllegalStateException
              ? e.getMessage()
              : "statmem-api can't reach the agent (" + e + ").";
      System.err.println(
          "statmem: " + unreachable + " The program's regions, resources and marks are ignored.");
      return null;
    }
  }

  private static @Nullable Class<?> agentHook() {
    try {
      return Class.forName(Object.class.getModule(), AGENT_HOOK);
    } catch (SecurityException e) {
      return null;
    }
  }

  private static SamplerProvider provider() {
    try {
      Iterator<SamplerProvider> found =
          ServiceLoader.load(SamplerProvider.class, Backends.class.getClassLoader()).iterator();
      if (!found.hasNext()) {
        found = ServiceLoader.load(SamplerProvider.class).iterator();
      }
      if (found.hasNext()) {
        return found.next();
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new IllegalStateException(
          "statmem-sampler did not load ("
              + e
              + "). Put it and its dependencies beside statmem-api "
              + Release.VERSION
              + ", at the same version.",
          e);
    }
    throw new IllegalStateException(
        "No sampler found. Add the dependency dev.statmem:statmem-sampler:"
            + Release.VERSION
            + ".");
  }
}
