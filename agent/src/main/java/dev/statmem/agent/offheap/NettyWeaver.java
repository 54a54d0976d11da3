package dev.statmem.agent.offheap;

import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Weaves one of Netty's buffers that own memory. Slices, duplicates and composites own none, and
 * pass their releases on. Classes are known by their simple names, since libraries relocate them.
 */
final class NettyWeaver extends MemoryWeaver {
  private static final String COUNTED = "AbstractReferenceCountedByteBuf";
  private static final String HEAP_ARRAY = "array";

  /** Subclasses of {@link #COUNTED} that own no memory. */
  private static final List<String> OTHERS =
      List.of("CompositeByteBuf", "FixedCompositeByteBuf", "AbstractPooledDerivedByteBuf");

  private final String sizeField;
  private final String setter;

  /**
   * @param setter the method that gives the buffer its memory
   */
  private NettyWeaver(String className, String sizeField, String setter) {
    super(className, "sizedBuffer", "releasingBuffer", field(sizeField, typeOf(sizeField)), setter);
    this.sizeField = sizeField;
    this.setter = setter;
  }

  /** Tells by its name alone, without allocating, whether a class needs a closer look. */
  static boolean mayWeave(String className) {
    return className.endsWith("ByteBuf")
        || className.endsWith(NettyMallocWeaver.CLASS_SUFFIX)
        || className.endsWith("netty5/buffer/BufferAllocator");
  }

  /**
   * Returns null for a class that needs no weaving.
   *
   * @throws UnsupportedOperationException for a buffer of Netty's that is not known
   */
  static @Nullable MemoryWeaver of(String className, ClassReader reader) {
    if (className.endsWith(NettyMallocWeaver.CLASS_SUFFIX)) {
      return new NettyMallocWeaver(className);
    }
    String folder = className.substring(0, className.lastIndexOf('/') + 1);
    String name = className.substring(folder.length());
    boolean counted = folder.concat(COUNTED).equals(reader.getSuperName());
    if (!counted && !folder.endsWith("netty/buffer/") && !folder.endsWith("netty5/buffer/")) {
      return null;
    }
    return switch (name) {
      case "PooledByteBuf" -> new NettyWeaver(className, "length", "init0");
      case "AdaptivePoolingAllocator$AdaptiveByteBuf" ->
          new NettyWeaver(className, "length", "init");
      case "UnpooledHeapByteBuf" -> new NettyWeaver(className, HEAP_ARRAY, "setArray");
      case "UnpooledDirectByteBuf" -> new NettyWeaver(className, "capacity", "setByteBuffer");
      // Early in 4.1 it was no subclass of the one above.
      case "UnpooledUnsafeDirectByteBuf" ->
          counted ? new NettyWeaver(className, "capacity", "setByteBuffer") : null;
      default -> {
        if (name.equals("BufferAllocator") || (counted && !OTHERS.contains(name))) {
          throw new UnsupportedOperationException("Statmem doesn't know this sort of buffer");
        }
        yield null;
      }
    };
  }

  private static String typeOf(String sizeField) {
    return sizeField.equals(HEAP_ARRAY) ? "[B" : "I";
  }

  private boolean isOnHeap() {
    return sizeField.equals(HEAP_ARRAY);
  }

  @Override
  MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
    if ((access & Opcodes.ACC_STATIC) != 0) {
      return next;
    } else if (name.equals("deallocate")) {
      return new Code(next) {
        @Override
        void atEntry() {
          mv.visitVarInsn(Opcodes.ALOAD, 0);
          callHook("releasingBuffer", "(Ljava/lang/Object;)V");
        }
      };
    } else if (name.equals(setter)) {
      found(setter);
      return isOnHeap()
          ? next
          : new Sizing(next) {
            @Override
            void beforeReturn() {
              callSized();
            }
          };
    }
    // A constructor that is given its array only wraps it.
    boolean takesArray = isOnHeap() && name.equals("<init>") && !descriptor.contains("[B");
    return takesArray || (name.equals("capacity") && descriptor.startsWith("(I)"))
        ? new Resizing(next)
        : next;
  }

  private class Sizing extends Code {
    Sizing(MethodVisitor next) {
      super(next);
    }

    final void callSized() {
      mv.visitVarInsn(Opcodes.ALOAD, 0);
      loadField(sizeField, typeOf(sizeField));
      if (isOnHeap()) {
        mv.visitInsn(Opcodes.ARRAYLENGTH);
      }
      callHook("sizedBuffer", "(Ljava/lang/Object;I)V");
    }
  }

  /** Sees a pooled buffer change its size in place, and a heap buffer get a new array. */
  private final class Resizing extends Sizing {
    Resizing(MethodVisitor next) {
      super(next);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      if (opcode == Opcodes.PUTFIELD
          && !isOnHeap()
          && owner.equals(className)
          && name.equals(sizeField)) {
        mv.visitInsn(Opcodes.DUP2);
        loadField(sizeField, "I");
        callHook("resizingBuffer", "(Ljava/lang/Object;II)V");
      }
      super.visitFieldInsn(opcode, owner, name, descriptor);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (isOnHeap() && owner.equals(className) && name.equals(setter)) {
        callSized();
      }
    }
  }
}
