package dev.statmem.agent;

import dev.statmem.Statmem;
import dev.statmem.sampler.engine.OwnThread;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.Buffer;
import java.security.ProtectionDomain;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Tracks what {@code ByteBuffer.allocateDirect} takes as the resource kind {@code direct}.
 *
 * <p>Only a buffer that owns its memory makes a deallocator, so weaving that one place leaves out
 * slices, duplicates and mapped files.
 */
final class DirectBuffers implements ClassFileTransformer {
  private static final String KIND = "direct";
  private static final String BUFFER = "java/nio/DirectByteBuffer";
  private static final String DEALLOCATOR = BUFFER + "$Deallocator";

  // Written by whichever thread transforms the class; null once that has worked.
  private volatile @Nullable String problem = "this JDK allocates them in an unknown way";

  private DirectBuffers() {}

  /** Starts tracking, or notes why it can't. */
  static void install(Instrumentation instrumentation, Hooks hooks, Notes notes) {
    if (!hooks.connectDirectBuffers(DirectBuffers::track)) {
      return;
    }
    DirectBuffers weaver = new DirectBuffers();
    String problem;
    try {
      Class<?> buffer = Class.forName(BUFFER.replace('/', '.'));
      instrumentation.addTransformer(weaver, /* canRetransform= */ true);
      instrumentation.retransformClasses(buffer);
      problem = weaver.problem;
    } catch (ClassNotFoundException
        | UnmodifiableClassException
        | RuntimeException
        | LinkageError e) {
      problem = e.toString();
    }
    if (problem != null) {
      instrumentation.removeTransformer(weaver);
      notes.add("Direct buffers are not tracked: " + problem + ". direct=false silences this.");
    }
  }

  private static @Nullable AutoCloseable track(Object buffer) {
    return Thread.currentThread() instanceof OwnThread
        ? null
        : Statmem.track(buffer, KIND, ((Buffer) buffer).capacity());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    if (!BUFFER.equals(name)) {
      return null;
    }
    try {
      ClassReader reader = new ClassReader(classFile);
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(new Constructors(writer), 0);
      return writer.toByteArray();
    } catch (RuntimeException e) {
      problem = e.toString();
      return null;
    }
  }

  private final class Constructors extends ClassVisitor {
    Constructors(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      return name.equals("<init>") ? new WrapDeallocator(next) : next;
    }
  }

  /**
   * Turns {@code new Deallocator(...)} into {@code allocatedDirect(new Deallocator(...), this)}.
   */
  private final class WrapDeallocator extends MethodVisitor {
    WrapDeallocator(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (owner.equals(DEALLOCATOR) && name.equals("<init>")) {
        super.visitVarInsn(Opcodes.ALOAD, 0);
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC,
            Hooks.CLASS,
            "allocatedDirect",
            "(Ljava/lang/Runnable;Ljava/lang/Object;)Ljava/lang/Runnable;",
            false);
        problem = null;
      }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack + 1, maxLocals);
    }
  }
}
