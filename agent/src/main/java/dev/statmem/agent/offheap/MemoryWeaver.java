package dev.statmem.agent.offheap;

import java.util.HashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Weaves calls of the hooks into one class, all of them or none. It adds no field and no method, so
 * the class may have been loaded already.
 */
abstract class MemoryWeaver extends ClassVisitor {
  static final String HOOKS = "java/lang/StatmemMemory";

  /** The most that woven code adds to the operand stack. */
  private static final int STACK_WORDS = 5;

  final String className;
  private final Set<String> missing;

  /**
   * @param needed the hooks that must be woven in, each {@link #field} that they read, and any
   *     other parts that {@link #found} names
   */
  MemoryWeaver(String className, String... needed) {
    super(Opcodes.ASM9);
    this.className = className;
    this.missing = new HashSet<>(Set.of(needed));
  }

  /**
   * Returns the woven class file.
   *
   * @throws UnsupportedOperationException if the class is not built as expected
   */
  final byte[] weave(ClassReader reader) {
    ClassWriter writer = new ClassWriter(reader, 0);
    cv = writer;
    reader.accept(this, ClassReader.EXPAND_FRAMES);
    if (!missing.isEmpty()) {
      throw new UnsupportedOperationException("it is built in a way that Statmem doesn't know");
    }
    return writer.toByteArray();
  }

  final void found(String part) {
    missing.remove(part);
  }

  /** Names an instance field as a part that the class must have. */
  static String field(String name, String descriptor) {
    return name + ':' + descriptor;
  }

  @Override
  public final FieldVisitor visitField(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      @Nullable Object value) {
    if ((access & Opcodes.ACC_STATIC) == 0) {
      found(field(name, descriptor));
    }
    return super.visitField(access, name, descriptor, signature, value);
  }

  /** Returns what weaves a method, or {@code next} to copy it. */
  abstract MethodVisitor method(int access, String name, String descriptor, MethodVisitor next);

  @Override
  public final MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    return method(
        access,
        name,
        descriptor,
        super.visitMethod(access, name, descriptor, signature, exceptions));
  }

  /** One woven method. What it writes to {@code mv} is not woven again. */
  class Code extends MethodVisitor {
    Code(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    void atEntry() {}

    void beforeReturn() {}

    final void callHook(String name, String descriptor) {
      mv.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, name, descriptor, false);
      found(name);
    }

    final void loadField(String name, String descriptor) {
      mv.visitVarInsn(Opcodes.ALOAD, 0);
      mv.visitFieldInsn(Opcodes.GETFIELD, className, name, descriptor);
    }

    @Override
    public final void visitCode() {
      super.visitCode();
      atEntry();
    }

    @Override
    public final void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        beforeReturn();
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      super.visitMaxs(maxStack + STACK_WORDS, maxLocals);
    }
  }

  /** A method that frees the address in one of its parameters. */
  final class Free extends Code {
    private final int addressSlot;

    Free(MethodVisitor next, int addressSlot) {
      super(next);
      this.addressSlot = addressSlot;
    }

    @Override
    void atEntry() {
      mv.visitVarInsn(Opcodes.LLOAD, addressSlot);
      callHook("freeing", "(J)V");
    }
  }
}
