package dev.statmem.tests.bytecode;

import java.util.function.Consumer;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** Builds classes that javac would not, and loads them where only {@code java.*} is visible. */
final class ClassFiles implements Opcodes {
  private ClassFiles() {}

  /** Returns a class with a method {@code static void run()} that has the given body. */
  static byte[] withRun(String name, int version, Consumer<MethodVisitor> body) {
    ClassWriter writer =
        new ClassWriter(version >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
    writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, "java/lang/Object", null);
    method(writer, "run", body);
    method(writer, "small", code -> shortArrays(code, 1));
    return writer.toByteArray();
  }

  /** Adds four bytes of code for each array. */
  static void shortArrays(MethodVisitor code, int count) {
    for (int i = 0; i < count; i++) {
      code.visitInsn(ICONST_1);
      code.visitIntInsn(NEWARRAY, T_SHORT);
      code.visitInsn(POP);
    }
  }

  private static void method(ClassWriter writer, String name, Consumer<MethodVisitor> body) {
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "()V", null, null);
    code.visitCode();
    body.accept(code);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  static Class<?> load(String name, byte[] classFile) {
    return new JavaOnlyLoader().define(name, classFile);
  }

  private static final class JavaOnlyLoader extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("java.")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }

    Class<?> define(String name, byte[] classFile) {
      return defineClass(name, classFile, 0, classFile.length);
    }
  }
}
