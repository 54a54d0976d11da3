package dev.statmem.agent;

import dev.statmem.Statmem;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.Buffer;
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
final class DirectBuffers {
  private static final String KIND = "direct";
  private static final String BUFFER = "java/nio/DirectByteBuffer";
  private static final String DEALLOCATOR = BUFFER + "$Deallocator";

  private boolean woven;

  private DirectBuffers() {}

  /**
   * Starts tracking, or notes why it can't. It redefines the class, since a transformer would have
   * to stay, and the JVM would copy every class that the program loads onto the heap for it.
   */
  static void install(Instrumentation instrumentation, Hooks hooks, Notes notes) {
    if (!hooks.connectDirectBuffers(DirectBuffers::track)) {
      return;
    }
    try (InputStream in = Buffer.class.getModule().getResourceAsStream(BUFFER + ".class")) {
      byte[] classFile = new DirectBuffers().weave(new ClassReader(in));
      instrumentation.redefineClasses(
          new ClassDefinition(Class.forName(BUFFER.replace('/', '.')), classFile));
    } catch (IOException
        | ClassNotFoundException
        | UnmodifiableClassException
        | RuntimeException
        | LinkageError e) {
      notes.add("Direct buffers are not tracked (" + e + "). direct=false silences this.");
    }
  }

  private static @Nullable AutoCloseable track(Object buffer) {
    return AgentSupport.isUnsampled(Thread.currentThread())
        ? null
        : Statmem.track(buffer, KIND, ((Buffer) buffer).capacity());
  }

  private byte[] weave(ClassReader reader) {
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new Constructors(writer), 0);
    if (!woven) {
      throw new UnsupportedOperationException("this JDK allocates them in an unknown way");
    }
    return writer.toByteArray();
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
        woven = true;
      }
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack + 1, maxLocals);
    }
  }
}
