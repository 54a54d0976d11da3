package dev.statmem.agent.offheap;

import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.Weaving;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.function.Consumer;
import java.util.function.Function;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Tracks what {@code ByteBuffer.allocateDirect} takes as the resource kind {@code direct}.
 *
 * <p>Only a buffer that owns its memory makes a deallocator, so weaving that one place leaves out
 * slices, duplicates and mapped files.
 */
public final class DirectBuffers implements Weaving.Part {
  private static final String KIND = "direct";
  private static final String BUFFER = "java/nio/DirectByteBuffer";
  private static final String DEALLOCATOR = BUFFER + "$Deallocator";

  private final Consumer<String> notes;

  /** It holds no part of a sampler, since the buffer may outlive that by months. */
  private static final class Cleaning extends WeakReference<Object> implements AutoCloseable {
    Cleaning(Object buffer) {
      super(buffer);
    }

    @Override
    public void close() {
      Object buffer = get();
      if (buffer != null) {
        OffHeapKinds.blocks().releaseBuffer(buffer);
      }
    }
  }

  private DirectBuffers(Consumer<String> notes) {
    this.notes = notes;
  }

  /** Returns null if an earlier agent tracks direct buffers already. */
  public static @Nullable DirectBuffers connect(Hooks hooks, Consumer<String> notes) {
    Function<Object, @Nullable Object> itself = buffer -> buffer;
    Function<Object, AutoCloseable> track =
        buffer -> {
          OffHeapKinds.blocks().takeBuffer(KIND, buffer, ((Buffer) buffer).capacity(), itself);
          return new Cleaning(buffer);
        };
    return hooks.connect("directBuffers", track) ? new DirectBuffers(notes) : null;
  }

  /**
   * Weaves for good, and without a transformer, for which the JVM would copy every class that the
   * program loads onto the heap.
   */
  public void redefine(Instrumentation instrumentation) {
    try (InputStream in = Buffer.class.getModule().getResourceAsStream(BUFFER + ".class")) {
      byte[] woven = new Constructors().weave(new ClassReader(in));
      instrumentation.redefineClasses(
          new ClassDefinition(Class.forName(BUFFER.replace('/', '.')), woven));
    } catch (IOException
        | ClassNotFoundException
        | UnmodifiableClassException
        | RuntimeException
        | LinkageError e) {
      noteFailure(e);
    }
  }

  @Override
  public boolean mayWeave(@Nullable ClassLoader loader, String name) {
    return loader == null && name.equals(BUFFER);
  }

  @Override
  public byte @Nullable [] weave(String name, byte[] classFile) {
    try {
      return new Constructors().weave(new ClassReader(classFile));
    } catch (RuntimeException e) {
      noteFailure(e);
      return null;
    }
  }

  private void noteFailure(Throwable failure) {
    notes.accept("Direct buffers are not tracked (" + failure + "). direct=false silences this.");
  }

  /**
   * Turns {@code new Deallocator(...)} into {@code allocatedDirect(new Deallocator(...), this)}.
   */
  private static final class Constructors extends MemoryWeaver {
    private static final String HOOK = "allocatedDirect";

    Constructors() {
      super(BUFFER, HOOK);
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      if (!name.equals("<init>")) {
        return next;
      }
      return new Code(next) {
        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String type, boolean isInterface) {
          super.visitMethodInsn(opcode, owner, method, type, isInterface);
          if (owner.equals(DEALLOCATOR) && method.equals("<init>")) {
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            mv.visitMethodInsn(
                Opcodes.INVOKESTATIC,
                Hooks.CLASS,
                HOOK,
                "(Ljava/lang/Runnable;Ljava/lang/Object;)Ljava/lang/Runnable;",
                false);
            found(HOOK);
          }
        }
      };
    }
  }
}
