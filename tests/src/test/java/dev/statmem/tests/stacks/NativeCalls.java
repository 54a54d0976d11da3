package dev.statmem.tests.stacks;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;

/** Runs Java code under frames of C. */
final class NativeCalls {
  static final String LIBRARY_PROPERTY = "scenario.library";

  static {
    System.load(System.getProperty(LIBRARY_PROPERTY));
  }

  private NativeCalls() {}

  static native void callBack(Runnable work);

  static native void onAttachedThread(Runnable work);

  /** Returns a foreign downcall straight into an upcall of the work. It needs JDK 21. */
  static MethodHandle throughUpcall(Runnable work) throws ReflectiveOperationException {
    Class<?> linker = foreign("Linker");
    Class<?> descriptor = foreign("FunctionDescriptor");
    Object options = Array.newInstance(foreign("Linker$Option"), 0);
    Object layouts = Array.newInstance(foreign("MemoryLayout"), 0);
    Object nativeLinker = linker.getMethod("nativeLinker").invoke(null);
    Object takesNothing = descriptor.getMethod("ofVoid", layouts.getClass()).invoke(null, layouts);
    MethodHandle run =
        MethodHandles.lookup().findVirtual(Runnable.class, "run", methodType(void.class));
    Object stub =
        linker
            .getMethod(
                "upcallStub", MethodHandle.class, descriptor, foreign("Arena"), options.getClass())
            .invoke(
                nativeLinker,
                run.bindTo(work),
                takesNothing,
                foreign("Arena").getMethod("global").invoke(null),
                options);
    return (MethodHandle)
        linker
            .getMethod("downcallHandle", foreign("MemorySegment"), descriptor, options.getClass())
            .invoke(nativeLinker, stub, takesNothing, options);
  }

  private static Class<?> foreign(String name) throws ClassNotFoundException {
    return Class.forName("java.lang.foreign." + name);
  }
}
