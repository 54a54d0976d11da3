package dev.statmem.sampler.engine.bytecode;

import dev.statmem.sampler.engine.Headroom;
import dev.statmem.sampler.jvm.EngineUnavailableException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** The engine's handle on the copy of {@link StatmemCountdown} in {@code java.lang}. */
final class Countdown {
  private final Object copy;

  private Countdown(Object copy) {
    this.copy = copy;
  }

  /** Defines the hooks if this JVM lacks them, and connects them to the given callbacks. */
  static Countdown start(
      Instrumentation instrumentation,
      LongSupplier intervalBytes,
      ObjLongConsumer<Object> sampled,
      BiPredicate<Class<?>, @Nullable String> reachesObjectClone,
      UnaryOperator<byte[]> weaver)
      throws ReflectiveOperationException {
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(Instrumentation.class.getModule()),
        Map.of(),
        Map.of(),
        Set.of(),
        Map.of());
    Map<String, String> standIns =
        Map.of(
            Type.getInternalName(JdkUnsafe.class), "jdk/internal/misc/Unsafe",
            Type.getInternalName(JdkDontInline.class), "jdk/internal/vm/annotation/DontInline");
    Class<?> type = JavaBase.define(instrumentation, StatmemCountdown.class, standIns);
    JavaBase.define(instrumentation, StatmemHooks.class, standIns);
    try {
      return new Countdown(
          type.getConstructors()[0].newInstance(
              instrumentation, intervalBytes, sampled, reachesObjectClone, weaver));
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof IllegalStateException) {
        throw new EngineUnavailableException(
            "Another copy of Statmem runs the bytecode engine in this JVM. Close its sampler first,"
                + " or load Statmem once, in a class loader that both users share.");
      }
      throw e;
    }
  }

  /**
   * Runs the hooks once, while no woven code can re-enter their initialisation. The system class
   * loader learns of them now too, or its search would be counted as the program's allocation.
   */
  void warmUp() throws ReflectiveOperationException {
    Class.forName(SiteWeaver.HOOKS.replace('/', '.'), true, ClassLoader.getSystemClassLoader())
        .getMethod("allocatedNested", Object.class)
        .invoke(null, (Object) new int[1][1]);
  }

  void primeCurrentThread() {
    ((Runnable) copy).run();
  }

  /** Stops counting on this thread. The token is negative if counting had stopped already. */
  int suspend() {
    Headroom.require();
    return ((IntSupplier) copy).getAsInt();
  }

  void resume(int token) {
    ((IntConsumer) copy).accept(token);
  }

  long failures() {
    return ((LongSupplier) copy).getAsLong();
  }

  void close() {
    try {
      ((AutoCloseable) copy).close();
    } catch (Exception e) {
      throw new IllegalStateException("The countdown declares no exception.", e);
    }
  }
}
