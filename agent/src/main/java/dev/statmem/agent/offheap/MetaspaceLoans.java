package dev.statmem.agent.offheap;

import dev.statmem.agent.weave.Weaving;
import dev.statmem.sampler.spi.AgentSupport;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Makes it safe to borrow metaspace beyond the user's limit. The JVM's bean keeps the limit that it
 * started with, and {@code MemoryUsage} refuses more than that. So the program's own monitoring
 * would throw, unless that class takes the larger figure as the limit.
 */
public final class MetaspaceLoans implements Weaving.Part {
  private static final String USAGE = "java/lang/management/MemoryUsage";
  private static final int COMMITTED_SLOT = 5;
  private static final int MAX_SLOT = 7;

  private final long limitBytes;

  public MetaspaceLoans(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  @Override
  public boolean mayWeave(@Nullable ClassLoader loader, String name) {
    return loader == null && name.equals(USAGE);
  }

  @Override
  public byte[] weave(String name, byte[] classFile) {
    byte[] woven = new Weaver().weave(new ClassReader(classFile));
    AgentSupport.allowMetaspaceLoans();
    return woven;
  }

  private final class Weaver extends MemoryWeaver {
    Weaver() {
      super(USAGE, "<init>");
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      if (!name.equals("<init>") || !descriptor.equals("(JJJJ)V")) {
        return next;
      }
      found(name);
      return new Code(next) {
        /** With no branch: {@code max = Math.max(max, max == limit ? committed : -1)}. */
        @Override
        void atEntry() {
          mv.visitVarInsn(Opcodes.LLOAD, MAX_SLOT);
          mv.visitLdcInsn(limitBytes);
          mv.visitInsn(Opcodes.LCMP);
          mv.visitInsn(Opcodes.ICONST_1);
          mv.visitInsn(Opcodes.IAND);
          mv.visitInsn(Opcodes.INEG);
          mv.visitInsn(Opcodes.I2L);
          mv.visitVarInsn(Opcodes.LLOAD, COMMITTED_SLOT);
          mv.visitInsn(Opcodes.LOR);
          mv.visitVarInsn(Opcodes.LLOAD, MAX_SLOT);
          mv.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Math", "max", "(JJ)J", false);
          mv.visitVarInsn(Opcodes.LSTORE, MAX_SLOT);
        }
      };
    }
  }
}
