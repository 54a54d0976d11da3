package dev.statmem.agent.offheap;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * Where native access is enabled, Netty 4.2 calls {@code malloc} through the foreign linker in
 * place of an arena. That memory counts as {@code segment} too.
 */
final class NettyMallocWeaver extends MemoryWeaver {
  static final String CLASS_SUFFIX = "/CleanerJava24Linker";

  NettyMallocWeaver(String className) {
    super(className, "allocatedSegment", "freeing");
  }

  @Override
  MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
    if ((access & Opcodes.ACC_STATIC) == 0) {
      return next;
    } else if (name.equals("malloc") && descriptor.equals("(I)J")) {
      return new Code(next) {
        @Override
        void beforeReturn() {
          mv.visitInsn(Opcodes.DUP2);
          mv.visitVarInsn(Opcodes.ILOAD, 0);
          mv.visitInsn(Opcodes.I2L);
          mv.visitInsn(Opcodes.ACONST_NULL);
          callHook("allocatedSegment", "(JJLjava/lang/Object;)V");
        }
      };
    }
    return name.equals("free") && descriptor.equals("(J)V") ? new Free(next, 0) : next;
  }
}
