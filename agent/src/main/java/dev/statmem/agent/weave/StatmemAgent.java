package dev.statmem.agent.weave;

import dev.statmem.internal.spi.Release;
import java.lang.reflect.Field;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The template of {@code java.lang.StatmemAgent}, which woven code in any class loader can call.
 * {@link Hooks} writes the fields once, before anything is woven.
 */
public final class StatmemAgent implements Runnable {
  /** The copy outlives an attach, so {@link Hooks} checks whose it is. */
  public static final String RELEASE = Release.VERSION;

  /** Counts what the methods below caught. */
  public static final AtomicLong FAILURES = new AtomicLong();

  /** The agent's {@code Statmem} class. Other copies of the API look for this field. */
  public static volatile @Nullable Class<?> api;

  /** Shows the sampler as another loader's {@code Sampler}. */
  public static volatile @Nullable BiFunction<Object, Class<?>, Object> mirror;

  /** Opens a region. */
  public static volatile @Nullable Function<String, AutoCloseable> regions;

  /** Tracks a direct buffer, or returns null. */
  public static volatile @Nullable Function<Object, @Nullable AutoCloseable> directBuffers;

  /** The slot that {@code ApplicationShutdownHooks} takes. */
  private static final int APPLICATION_HOOKS = 1;

  private final Runnable deallocator;
  private final AutoCloseable resource;

  private StatmemAgent(Runnable deallocator, AutoCloseable resource) {
    this.deallocator = deallocator;
    this.resource = resource;
  }

  /** Opens a landmark's region, and returns what to pass to {@link #close}. */
  public static @Nullable Object enter(String name) {
    Function<String, AutoCloseable> open = regions;
    try {
      return open == null ? null : open.apply(name);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      FAILURES.incrementAndGet();
      return null;
    }
  }

  /** Closes a region or a resource. */
  public static void close(@Nullable Object handle) {
    try {
      if (handle != null) {
        ((AutoCloseable) handle).close();
      }
    } catch (Exception | LinkageError | VirtualMachineError e) {
      FAILURES.incrementAndGet();
    }
  }

  /** Tracks a new direct buffer, and returns what its cleaner should run. */
  public static Runnable allocatedDirect(Runnable deallocator, Object buffer) {
    Function<Object, @Nullable AutoCloseable> track = directBuffers;
    try {
      AutoCloseable resource = track == null ? null : track.apply(buffer);
      return resource == null ? deallocator : new StatmemAgent(deallocator, resource);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      FAILURES.incrementAndGet();
      return deallocator;
    }
  }

  /**
   * Returns the JDK's own shutdown hooks, which it runs in order. The program's all run from one of
   * them. The JDK lets only a class in {@code java.lang} see these.
   */
  private static Runnable[] systemHooks() throws ReflectiveOperationException {
    Field hooks = Class.forName("java.lang.Shutdown").getDeclaredField("hooks");
    hooks.setAccessible(true);
    return (Runnable[]) hooks.get(null);
  }

  /**
   * Replaces what runs the program's shutdown hooks by a wrapper. One of those must be registered.
   */
  public static void wrapShutdownHooks(UnaryOperator<Runnable> wrap)
      throws ReflectiveOperationException {
    Runnable[] hooks = systemHooks();
    hooks[APPLICATION_HOOKS] = wrap.apply(Objects.requireNonNull(hooks[APPLICATION_HOOKS]));
  }

  /** Frees a direct buffer. Releasing it here catches explicit cleaning, as Netty does it. */
  @Override
  public void run() {
    deallocator.run();
    close(resource);
  }
}
