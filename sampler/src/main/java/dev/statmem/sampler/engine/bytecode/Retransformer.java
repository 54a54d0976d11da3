package dev.statmem.sampler.engine.bytecode;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;

/** Passes classes that are already loaded through the JVM's transformers again. */
public final class Retransformer {
  private static final String SAMPLER = parent(Retransformer.class.getPackageName());
  private static final String ASM = ClassReader.class.getPackageName();

  private final Instrumentation instrumentation;

  public Retransformer(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** Returns whether a class is part of the machinery, which is never woven. */
  @SuppressWarnings("ReferenceEquality")
  static boolean isOurs(String className, @Nullable ClassLoader loader) {
    return className.startsWith("java.lang.Statmem")
        || className.startsWith(SAMPLER)
        || (className.startsWith(ASM) && loader == ClassReader.class.getClassLoader());
  }

  /** Returns the loaded classes that may be woven. */
  List<Class<?>> loadedClasses() {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (instrumentation.isModifiableClass(type)
          && !isOurs(type.getName(), type.getClassLoader())) {
        classes.add(type);
      }
    }
    return classes;
  }

  /**
   * Retransforms in one batch, since each stops the world. One class that doesn't link fails its
   * whole batch, so a failed batch is halved until that class is found.
   */
  public void retransform(List<Class<?>> classes, Consumer<String> refused) {
    if (classes.isEmpty()) {
      return;
    }
    try {
      instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
    } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError e) {
      int half = classes.size() / 2;
      if (half == 0) {
        refused.accept(classes.get(0).getName());
      } else {
        retransform(classes.subList(0, half), refused);
        retransform(classes.subList(half, classes.size()), refused);
      }
    }
  }

  private static String parent(String packageName) {
    return packageName.substring(0, packageName.lastIndexOf('.') + 1);
  }
}
