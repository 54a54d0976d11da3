package dev.statmem.junit;

import dev.statmem.Frame;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The code of one test.
 *
 * @param measured runs it through JUnit, which allows that once
 * @param method null for a dynamic test
 * @param loader finds the class files of the code that it runs
 */
record Body(
    Executable measured, Executable warmUp, @Nullable Method method, @Nullable ClassLoader loader) {
  static Body of(Invocation<Void> invocation, ReflectiveInvocationContext<Method> context) {
    Method method = context.getExecutable();
    Object target = context.getTarget().orElse(null);
    Object[] arguments = context.getArguments().toArray();
    return new Body(
        invocation::proceed,
        () -> ReflectionSupport.invokeMethod(method, target, arguments),
        method,
        context.getTargetClass().getClassLoader());
  }

  static Body of(Invocation<Void> invocation, DynamicTestInvocationContext context) {
    Executable test = context.getExecutable();
    return new Body(invocation::proceed, test, null, test.getClass().getClassLoader());
  }

  /**
   * Takes the frames that {@link #measured} led to, innermost first, and returns those of the test
   * itself: none if JUnit or reflection allocated.
   */
  List<Frame> ownFrames(List<Frame> frames) {
    for (int i = frames.size() - 1; i >= 0; i--) {
      if (isEntry(frames.get(i))) {
        return frames.subList(0, i + 1);
      }
    }
    // JUnit calls a dynamic test without allocating, and a method reference has no frame.
    return method == null && !frames.isEmpty() ? frames.subList(0, 1) : List.of();
  }

  private boolean isEntry(Frame frame) {
    return method == null
        ? !frame.className().startsWith("org.junit.")
        : frame.methodName().equals(method.getName())
            && frame.className().equals(method.getDeclaringClass().getName());
  }
}
