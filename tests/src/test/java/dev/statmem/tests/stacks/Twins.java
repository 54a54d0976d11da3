package dev.statmem.tests.stacks;

import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** Classes of one shape, so that each fits the memory that another has given up. */
final class Twins extends ClassLoader implements Opcodes {
  /** Defines one in a loader of its own. */
  static Runnable load(String name, int line) throws ReflectiveOperationException {
    byte[] file = classFile(name, line);
    return new Twins()
        .defineClass(name, file, 0, file.length)
        .asSubclass(Runnable.class)
        .getConstructor()
        .newInstance();
  }

  /** Returns a {@code Runnable} that allocates a {@code long[100]} at that line. */
  static byte[] classFile(String name, int line) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    writer.visit(
        V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/lang/Runnable"});
    writer.visitSource("Twin.java", null);
    writer.visitField(ACC_VOLATILE, "kept", "[J", null, null);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code = writer.visitMethod(ACC_PUBLIC, "run", "()V", null, null);
    Label start = new Label();
    code.visitLabel(start);
    code.visitLineNumber(line, start);
    code.visitVarInsn(ALOAD, 0);
    code.visitIntInsn(BIPUSH, 100);
    code.visitIntInsn(NEWARRAY, T_LONG);
    code.visitFieldInsn(PUTFIELD, name, "kept", "[J");
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }
}
