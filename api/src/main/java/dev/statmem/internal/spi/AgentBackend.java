package dev.statmem.internal.spi;

import static java.lang.invoke.MethodType.methodType;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;

/**
 * Serves a copy of the API in another class loader than the agent's, by calling the agent's copy.
 *
 * <p>It finds that through the fields {@code api} and {@code mirror} of the class that the agent
 * defines in {@code java.lang}.
 */
final class AgentBackend implements Backend {
  private final Class<?> hook;
  private final MethodHandle current;
  private final MethodHandle region;
  private final MethodHandle capture;
  private final MethodHandle enter;
  private final MethodHandle label;
  private final MethodHandle track;
  private final MethodHandle acquire;
  private final MethodHandle resize;
  private final MethodHandle mark;
  private final AtomicBoolean warned = new AtomicBoolean();

  AgentBackend(Class<?> hook, Class<?> api) throws ReflectiveOperationException {
    this.hook = hook;
    Method captureMethod = api.getMethod("capture");
    Method acquireMethod = api.getMethod("acquire", String.class, long.class);
    current = erased(api.getMethod("current"));
    region = erased(api.getMethod("region", String.class));
    capture = erased(captureMethod);
    enter = erased(captureMethod.getReturnType().getMethod("enter"));
    label =
        erased(
            api.getMethod("region", String.class).getReturnType().getMethod("label", String.class));
    track = erased(api.getMethod("track", Object.class, String.class, long.class));
    acquire = erased(acquireMethod);
    resize = erased(acquireMethod.getReturnType().getMethod("resize", long.class));
    mark = erased(api.getMethod("mark", String.class)).asType(methodType(void.class, Object.class));
  }

  /** Handles leave no frames in a stack, as reflection would. */
  private static MethodHandle erased(Method method) throws IllegalAccessException {
    MethodHandle handle = MethodHandles.publicLookup().unreflect(method);
    return handle.asType(handle.type().erase());
  }

  boolean isSampling() {
    return agentSampler().isPresent();
  }

  private Optional<?> agentSampler() {
    try {
      return (Optional<?>) (Object) current.invokeExact();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  public Optional<Sampler> sampler() {
    Optional<?> sampler = agentSampler();
    if (sampler.isEmpty()) {
      return Optional.empty();
    }
    try {
      @SuppressWarnings("unchecked")
      BiFunction<Object, Class<?>, Object> mirror =
          (BiFunction<Object, Class<?>, Object>) hook.getField("mirror").get(null);
      return Optional.of((Sampler) mirror.apply(sampler.get(), Sampler.class));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      if (!warned.getAndSet(true)) {
        System.err.println(
            "statmem: Statmem.current() is empty in "
                + AgentBackend.class.getClassLoader()
                + ", though regions, resources and marks arrive: "
                + e);
      }
      return Optional.empty();
    }
  }

  @Override
  public Region region(String name) {
    try {
      return new Handle((Object) region.invokeExact((Object) name));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  public RegionContext capture() {
    try {
      return new Handle((Object) capture.invokeExact());
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  public Resource track(Object owner, String kind, long sizeBytes) {
    try {
      return new Handle((Object) track.invokeExact(owner, (Object) kind, sizeBytes));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  public Resource acquire(String kind, long sizeBytes) {
    try {
      return new Handle((Object) acquire.invokeExact((Object) kind, sizeBytes));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @Override
  public void mark(String label) {
    try {
      mark.invokeExact((Object) label);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** No method that is called declares a checked exception. */
  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException plain ? plain : new IllegalStateException(thrown);
  }

  /** One of the agent's regions, contexts or resources, as this copy's type. */
  private final class Handle implements Region, RegionContext, Resource {
    private final Object target;

    Handle(Object target) {
      this.target = target;
    }

    @Override
    public Region enter() {
      try {
        return new Handle((Object) enter.invokeExact(target));
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    @Override
    public Region label(String text) {
      try {
        return new Handle((Object) label.invokeExact(target, (Object) text));
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    @Override
    public Resource resize(long sizeBytes) {
      try {
        return new Handle((Object) resize.invokeExact(target, sizeBytes));
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    @Override
    public void close() {
      try {
        ((AutoCloseable) target).close();
      } catch (Exception e) {
        throw unchecked(e);
      }
    }
  }
}
