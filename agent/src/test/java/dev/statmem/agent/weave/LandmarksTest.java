package dev.statmem.agent.weave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Woven classes must verify. Verification calls nothing, so it needs no agent. */
class LandmarksTest {
  private final Loader loader = new Loader();
  private final Landmarks everything =
      new Landmarks(
          List.of(new Landmark("*.*"), new Landmark("*.<*>"), new Landmark("*.*$*")),
          System.err::println);

  private static final class Loader extends ClassLoader {
    final Map<String, byte[]> classes = new HashMap<>();

    Loader() {
      super(ClassLoader.getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      byte[] bytes = classes.get(name.replace('.', '/'));
      if (bytes == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, bytes, 0, bytes.length);
    }

    /** Asking for the methods links the class, which verifies it. */
    int verify(String name) throws ClassNotFoundException {
      return loadClass(name.replace('/', '.')).getDeclaredMethods().length;
    }
  }

  private byte[] weave(String name, byte[] classFile) {
    return everything.transform(loader, name, null, null, classFile);
  }

  /** Jackson's classes have stack map frames, and picocli's are too old for them. */
  @ParameterizedTest
  @ValueSource(classes = {JsonFactory.class, CommandLine.class})
  void everyMethodOfALibraryCanBeALandmark(Class<?> member) throws Exception {
    int woven =
        weaveJar(Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI()));
    assertTrue(woven > 150, woven + " classes");
    for (String name : loader.classes.keySet()) {
      loader.verify(name);
    }
  }

  private int weaveJar(Path file) throws IOException {
    int count = 0;
    try (JarFile jar = new JarFile(file.toFile())) {
      for (JarEntry entry :
          jar.stream().filter(e -> e.getName().matches("[^-]*\\.class")).toList()) {
        String name = entry.getName().replace(".class", "");
        byte[] original = jar.getInputStream(entry).readAllBytes();
        byte[] woven = weave(name, original);
        loader.classes.put(name, Objects.requireNonNullElse(woven, original));
        count += woven == null ? 0 : 1;
      }
    }
    return count;
  }

  /** Returns a class with one small method, and another with this code. */
  private static byte[] generate(String name, String descriptor, Consumer<MethodVisitor> code) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "app/Odd", null, "java/lang/Object", null);
    MethodVisitor odd = writer.visitMethod(0, name, descriptor, null, null);
    code.accept(odd);
    for (MethodVisitor method : List.of(odd, writer.visitMethod(0, "small", "()V", null, null))) {
      method.visitInsn(Opcodes.RETURN);
      method.visitMaxs(0, 0);
    }
    return writer.toByteArray();
  }

  private void assertOnlySmallIsWoven(String other, byte[] classFile) throws Exception {
    byte[] woven = weave("app/Odd", classFile);
    String constants = new String(woven, ISO_8859_1);
    assertTrue(constants.contains("app.Odd.small"));
    assertFalse(constants.contains("app.Odd." + other));
    loader.classes.put("app/Odd", woven);
    assertTrue(loader.verify("app/Odd") > 0);
  }

  @Test
  void aMethodNear64KbIsLeftAlone() throws Exception {
    Consumer<MethodVisitor> padding =
        method -> {
          for (int i = 0; i < 65_530; i++) {
            method.visitInsn(Opcodes.NOP);
          }
        };
    assertOnlySmallIsWoven("huge", generate("huge", "()V", padding));
  }

  @Test
  void aConstructorThatChoosesItsSuperCallIsLeftAlone() throws Exception {
    Consumer<MethodVisitor> choice =
        method -> {
          Label otherwise = new Label();
          method.visitVarInsn(Opcodes.ILOAD, 1);
          method.visitJumpInsn(Opcodes.IFEQ, otherwise);
          callSuper(method);
          method.visitInsn(Opcodes.RETURN);
          method.visitLabel(otherwise);
          callSuper(method);
        };
    assertOnlySmallIsWoven("<init>", generate("<init>", "(Z)V", choice));
  }

  private static void callSuper(MethodVisitor method) {
    method.visitVarInsn(Opcodes.ALOAD, 0);
    method.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
  }

  @Test
  void aClassFileFromTheFutureIsLeftAlone() {
    byte[] classFile = generate("other", "()V", method -> {});
    assertEquals(Opcodes.V17, classFile[7]);
    classFile[7] = 127;
    assertNull(weave("app/Odd", classFile));
  }

  @Test
  void theSamplersOwnCodeIsLeftAlone() {
    byte[] classFile = generate("other", "()V", method -> {});
    for (String name : List.of("dev/statmem/Statmem", "dev/statmem/sampler/X", "org/agrona/X")) {
      assertNull(weave(name, classFile), name);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "com.shop.Cart.*, com.shop.Cart, add, false, true",
    "com.shop.Cart.*, com.shop.Cart$Item, add, false, false",
    "com.shop.Cart.*, com.shop.Carts, add, false, false",
    "com.shop.Cart.add, com.shop.Cart, add, false, true",
    "com.shop.Cart.add, com.shop.Cart, addAll, false, false",
    "com.shop.*, com.shop.web.Cart$Item, add, false, true",
    "*Cart.a*, com.shop.Cart, add, false, true",
    "com.shop.Cart.*, com.shop.Cart, <init>, true, false",
    "com.shop.Cart.<init>, com.shop.Cart, <init>, true, true",
    "com.shop.Cart.l*, com.shop.Cart, lambda$add$0, true, false",
    "com.shop.Cart.lambda$*, com.shop.Cart, lambda$add$0, true, true"
  })
  void landmarksMatch(String text, String type, String method, boolean special, boolean expected) {
    Landmark landmark = new Landmark(text);
    assertEquals(
        expected, landmark.mayMatchIn(type) && landmark.matches(type + "." + method, special));
  }
}
