package dev.statmem.sampler.engine.bytecode;

import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The methods that woven code calls. This is a template for {@link JavaBase}, and public because
 * its copy in {@code java.lang} must be.
 *
 * <p>The copy outlives the engine, and a later release in the same JVM would find it. So a release
 * that changes this class or {@link StatmemCountdown} must rename both.
 */
public final class StatmemHooks {
  /** A constant, so that the JIT turns {@code getObjectSize} into a load, or folds it away. */
  private static final Instrumentation SIZES = Objects.requireNonNull(StatmemCountdown.sizes);

  private StatmemHooks() {}

  /** Counts a new object or array. */
  public static void allocated(Object object) {
    try {
      StatmemCountdown.count(object, SIZES.getObjectSize(object));
    } catch (VirtualMachineError e) {
      StatmemCountdown.failures++;
    }
  }

  /** Counts a new array and the arrays in it, which are all as new. */
  public static void allocatedNested(Object array) {
    try {
      allocated(array);
      if (array instanceof Object[] rows) {
        for (int i = 0; i < rows.length && rows[i] != null; i++) {
          allocatedNested(rows[i]);
        }
      }
    } catch (VirtualMachineError e) {
      StatmemCountdown.failures++;
    }
  }

  /** Counts a method's result, unless it is the buffer that the method was given. */
  @SuppressWarnings("ReferenceEquality")
  public static void allocatedUnlessReused(Object result, @Nullable Object buffer) {
    if (result != buffer) {
      allocated(result);
    }
  }

  /**
   * Counts the result of a call to {@code clone()}, unless an override made it and so counted it.
   *
   * @param superclass the class that a {@code super} call names, or null for a virtual call
   */
  public static void cloned(@Nullable Object copy, @Nullable String superclass) {
    StatmemCountdown countdown = StatmemCountdown.running;
    try {
      if (countdown != null
          && copy instanceof Cloneable
          && countdown.reachesObjectClone.test(copy.getClass(), superclass)) {
        allocated(copy);
      }
    } catch (VirtualMachineError e) {
      StatmemCountdown.failures++;
    }
  }

  /** Weaves a hidden class that the JDK has just generated, which no transformer is shown. */
  public static byte[] generated(byte[] classFile) {
    StatmemCountdown countdown = StatmemCountdown.running;
    try {
      return countdown == null ? classFile : countdown.weaver.apply(classFile);
    } catch (VirtualMachineError e) {
      StatmemCountdown.failures++;
      return classFile;
    }
  }
}
