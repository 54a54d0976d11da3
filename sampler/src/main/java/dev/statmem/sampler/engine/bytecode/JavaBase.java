package dev.statmem.sampler.engine.bytecode;

import dev.statmem.sampler.shim.ClassFiles;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;
import org.jspecify.annotations.Nullable;

/**
 * Defines classes in {@code java.lang}, the one package that code in every class loader and module
 * can link to. Public because the agent's hooks live there too.
 *
 * <p>The package is opened only to a throwaway class loader, so the program gains no access, and
 * the boot class path stays as it is, so class data sharing stays on.
 */
public final class JavaBase {
  private static final String TEMPLATE_PREFIX = "Statmem";

  private JavaBase() {}

  /**
   * Returns the copy of a template class in {@code java.lang}, and defines it unless it is there.
   * The copy lasts as long as the JVM, and is shared with any other copy of Statmem.
   *
   * @param instrumentation null to have the shim do it
   * @param template a top-level class whose simple name starts with {@code Statmem}. It may refer
   *     to {@code java.base}, and to other such templates in its package, which need a call each.
   */
  public static Class<?> define(@Nullable Instrumentation instrumentation, Class<?> template) {
    return define(instrumentation, template, Map.of());
  }

  /** As above, and also replaces the given internal names, which stand in for the JDK's own. */
  static synchronized Class<?> define(
      @Nullable Instrumentation instrumentation, Class<?> template, Map<String, String> standIns) {
    if (!template.getSimpleName().startsWith(TEMPLATE_PREFIX)) {
      throw new IllegalArgumentException(template + " must be named " + TEMPLATE_PREFIX + "...");
    }
    String name = "java.lang." + template.getSimpleName();
    Class<?> present = find(name);
    if (present != null) {
      return present;
    }
    try {
      byte[] copy = renamed(template, standIns);
      return instrumentation == null
          ? ClassFiles.define(copy)
          : javaLangLookup(instrumentation).defineClass(copy);
    } catch (ReflectiveOperationException | IOException | LinkageError e) {
      Class<?> fromOtherCopy = find(name);
      if (fromOtherCopy == null) {
        throw new IllegalStateException("Statmem can't define " + name + ": " + e, e);
      }
      return fromOtherCopy;
    }
  }

  private static @Nullable Class<?> find(String name) {
    return Class.forName(Object.class.getModule(), name);
  }

  // A host may force an older ByteBuddy on us, whose Remapper has only this constructor.
  @SuppressWarnings("deprecation")
  private static byte[] renamed(Class<?> template, Map<String, String> standIns)
      throws IOException {
    String folder = template.getPackageName().replace('.', '/') + '/';
    Remapper names =
        new Remapper() {
          @Override
          public String map(String name) {
            return name.startsWith(folder + TEMPLATE_PREFIX)
                ? "java/lang/" + name.substring(folder.length())
                : standIns.getOrDefault(name, name);
          }
        };
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(classFile(template)).accept(new ClassRemapper(writer, names), 0);
    return writer.toByteArray();
  }

  private static Lookup javaLangLookup(Instrumentation instrumentation)
      throws ReflectiveOperationException, IOException {
    Class<?> key = new KeyLoader().define(classFile(Key.class));
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.lang", Set.of(key.getModule())),
        Set.of(),
        Map.of());
    return MethodHandles.privateLookupIn(
        Object.class, (Lookup) key.getMethod("lookup").invoke(null));
  }

  static byte[] classFile(Class<?> type) throws IOException {
    String file = '/' + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(file)) {
      if (in == null) {
        throw new IOException(file + " is missing from Statmem's jar");
      }
      return in.readAllBytes();
    }
  }

  /** The one class that {@code java.lang} is opened to, once a {@link KeyLoader} has copied it. */
  public static final class Key {
    private Key() {}

    public static Lookup lookup() {
      return MethodHandles.lookup();
    }
  }

  private static final class KeyLoader extends ClassLoader {
    KeyLoader() {
      super("statmem-key", null);
    }

    Class<?> define(byte[] classFile) {
      return defineClass(null, classFile, 0, classFile.length);
    }
  }
}
