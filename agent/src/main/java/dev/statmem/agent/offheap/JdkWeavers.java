package dev.statmem.agent.offheap;

import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.StackFrames;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** Weaves the JDK's classes that take native memory: Unsafe, its two main users, and zlib's. */
final class JdkWeavers {
  private static final String UNSAFE = "jdk/internal/misc/Unsafe";
  private static final String ALLOCATE = "allocateMemory";

  private JdkWeavers() {}

  /** Returns null for any other class. */
  static @Nullable MemoryWeaver of(String className) {
    return switch (className) {
      case UNSAFE -> new UnsafeWeaver();
      case "java/nio/DirectByteBuffer" -> new UserWeaver(className, "otherUnsafe");
      case "jdk/internal/foreign/SegmentFactories" -> segments(className);
      case "jdk/internal/foreign/NativeMemorySegmentImpl" ->
          Runtime.version().feature() < 22 ? segments(className) : null;
      case "java/util/zip/Inflater$InflaterZStreamRef",
          "java/util/zip/Deflater$DeflaterZStreamRef" ->
          new ZlibWeaver(className);
      default -> RuntimeWeavers.of(className);
    };
  }

  private static MemoryWeaver segments(String className) {
    return new UserWeaver(className, "otherUnsafe", "allocatedSegment");
  }

  /** {@code sun.misc.Unsafe} calls this one, and some libraries use it themselves. */
  private static final class UnsafeWeaver extends MemoryWeaver {
    // The methods round their parameter up, so the size that was asked for is kept beyond their
    // own locals, and after it the block that is being replaced.
    private static final int SIZE_SLOT = 16;
    private static final int OLD_BLOCK_SLOT = SIZE_SLOT + 2;

    UnsafeWeaver() {
      super(UNSAFE, "allocated", "reallocating", "freeing");
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      return switch (name) {
        case ALLOCATE -> descriptor.equals("(J)J") ? new Allocation(next, false) : next;
        case "reallocateMemory" -> descriptor.equals("(JJ)J") ? new Allocation(next, true) : next;
        case "freeMemory" -> descriptor.equals("(J)V") ? new Free(next, 1) : next;
        default -> next;
      };
    }

    private final class Allocation extends Code {
      private final boolean replaces;

      Allocation(MethodVisitor next, boolean replaces) {
        super(next);
        this.replaces = replaces;
      }

      @Override
      void atEntry() {
        mv.visitVarInsn(Opcodes.LLOAD, replaces ? 3 : 1);
        mv.visitVarInsn(Opcodes.LSTORE, SIZE_SLOT);
        if (replaces) {
          mv.visitVarInsn(Opcodes.LLOAD, 1);
          callHook("reallocating", "(J)Ljava/lang/Object;");
        } else {
          mv.visitInsn(Opcodes.ACONST_NULL);
        }
        mv.visitVarInsn(Opcodes.ASTORE, OLD_BLOCK_SLOT);
      }

      @Override
      void beforeReturn() {
        mv.visitVarInsn(Opcodes.ALOAD, OLD_BLOCK_SLOT);
        mv.visitMethodInsn(
            Opcodes.INVOKESTATIC, Hooks.CLASS, "close", "(Ljava/lang/Object;)V", false);
        mv.visitInsn(Opcodes.DUP2);
        mv.visitVarInsn(Opcodes.LLOAD, SIZE_SLOT);
        mv.visitVarInsn(Opcodes.ALOAD, 0);
        callHook("allocated", "(JJLjava/lang/Object;)V");
      }

      @Override
      public void visitFrame(int type, int count, Object[] locals, int depth, Object[] stack) {
        Object[] all =
            StackFrames.withLocals(locals, count, SIZE_SLOT, Opcodes.LONG, "java/lang/Object");
        super.visitFrame(type, all.length, all, depth, stack);
      }

      @Override
      public void visitMaxs(int maxStack, int maxLocals) {
        if (maxLocals > SIZE_SLOT) {
          throw new UnsupportedOperationException("its methods have too many locals");
        }
        super.visitMaxs(maxStack, OLD_BLOCK_SLOT + 1);
      }
    }
  }

  /** Keeps what direct buffers and segments take out of {@code unsafe}, and counts the segments. */
  private static final class UserWeaver extends MemoryWeaver {
    /** Every JDK's factory takes a size, an alignment and the arena's scope. */
    private static final String SEGMENT_FACTORY = "(JJLjdk/internal/foreign/";

    private static final int SCOPE_SLOT = 4;

    UserWeaver(String className, String... needed) {
      super(className, needed);
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
      if (!isStatic && !name.equals("<init>")) {
        return next;
      }
      boolean makesSegment = isStatic && descriptor.startsWith(SEGMENT_FACTORY);
      return new Code(next) {
        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String type, boolean isInterface) {
          boolean allocates = method.startsWith(ALLOCATE) && type.equals("(J)J");
          if (allocates && owner.equals(UNSAFE)) {
            // [unsafe, size] becomes [other unsafe, size].
            mv.visitInsn(Opcodes.DUP2_X1);
            mv.visitInsn(Opcodes.POP2);
            mv.visitInsn(Opcodes.POP);
            callHook("otherUnsafe", "()Ljava/lang/Object;");
            mv.visitTypeInsn(Opcodes.CHECKCAST, UNSAFE);
            mv.visitInsn(Opcodes.DUP_X2);
            mv.visitInsn(Opcodes.POP);
          }
          super.visitMethodInsn(opcode, owner, method, type, isInterface);
          if (allocates && makesSegment) {
            mv.visitInsn(Opcodes.DUP2);
            mv.visitVarInsn(Opcodes.LLOAD, 0);
            mv.visitVarInsn(Opcodes.ALOAD, SCOPE_SLOT);
            callHook("allocatedSegment", "(JJLjava/lang/Object;)V");
          }
        }
      };
    }
  }

  /** Both {@code end()} and the cleaner free a stream through this class's {@code run}. */
  private static final class ZlibWeaver extends MemoryWeaver {
    private static final String ADDRESS = "address";

    ZlibWeaver(String className) {
      super(className, "openedZlib", "freeing", field(ADDRESS, "J"));
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      if (name.equals("<init>") && descriptor.endsWith("flater;J)V")) {
        return new Code(next) {
          @Override
          void beforeReturn() {
            mv.visitVarInsn(Opcodes.ALOAD, 1);
            loadField(ADDRESS, "J");
            callHook("openedZlib", "(Ljava/lang/Object;J)V");
          }
        };
      } else if (name.equals("run")) {
        return new Code(next) {
          @Override
          void atEntry() {
            loadField(ADDRESS, "J");
            callHook("freeing", "(J)V");
          }
        };
      }
      return next;
    }
  }
}
