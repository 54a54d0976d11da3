package dev.statmem.sampler.engine.bytecode;

import java.util.Objects;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassTooLargeException;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.ConstantDynamic;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.TypePath;
import net.bytebuddy.jar.asm.TypeReference;

/** Has ASM load the parts of itself that only some class files need, by writing and copying one. */
final class AsmRehearsal {
  private static final String NAME = "Rare";
  private static final String TYPE = "LRare;";

  /** A jump over this many bytes makes ASM rewrite the method and work out new frames. */
  private static final int FAR_BYTES = Short.MAX_VALUE + 1;

  private AsmRehearsal() {}

  static void run() {
    // ASM works out a stack's depth in another way for a class that has no frames.
    writeAndCopy(Opcodes.V1_5);
    writeAndCopy(Opcodes.V17);
    Objects.requireNonNull(ClassTooLargeException.class);
  }

  private static void writeAndCopy(int version) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(version, 0, NAME, null, "java/lang/Object", null);
    writer.visitRecordComponent("part", TYPE, null).visitEnd();
    writer
        .visitField(0, "part", TYPE, null, null)
        .visitTypeAnnotation(
            TypeReference.newTypeReference(TypeReference.FIELD).getValue(),
            TypePath.fromString("["),
            TYPE,
            true)
        .visitEnd();
    MethodVisitor method = writer.visitMethod(Opcodes.ACC_STATIC, "jump", "()V", null, null);
    Label start = new Label();
    Label end = new Label();
    method.visitTryCatchBlock(start, end, end, null);
    method.visitLabel(start);
    Handle bootstrap = new Handle(Opcodes.H_INVOKESTATIC, NAME, "jump", "()V", false);
    method.visitLdcInsn(new ConstantDynamic("constant", TYPE, bootstrap));
    method.visitJumpInsn(Opcodes.IFNULL, end);
    for (int i = 0; i < FAR_BYTES; i++) {
      method.visitInsn(Opcodes.NOP);
    }
    method.visitLabel(end);
    method.visitFrame(Opcodes.F_NEW, 0, null, 0, null);
    method.visitInsn(Opcodes.RETURN);
    method.visitMaxs(0, 0);
    ClassWriter copy = new ClassWriter(0);
    new ClassReader(writer.toByteArray()).accept(copy, ClassReader.EXPAND_FRAMES);
    copy.toByteArray();
  }
}
