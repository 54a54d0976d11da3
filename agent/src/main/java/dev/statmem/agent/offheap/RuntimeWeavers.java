package dev.statmem.agent.offheap;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Weaves the JDK's classes that define classes, start threads and refuse direct memory. */
final class RuntimeWeavers {
  private static final String LOADER = "java/lang/ClassLoader";
  private static final String THREAD = "java/lang/Thread";

  /** The JDK's other packages define classes through this one. */
  private static final String ACCESS =
      Runtime.version().feature() < 24 ? "java/lang/System$2" : "java/lang/System$1";

  private RuntimeWeavers() {}

  /** Returns null for any other class. */
  static @Nullable MemoryWeaver of(String className) {
    return switch (className) {
      case THREAD -> new ThreadWeaver();
      case "java/nio/Bits" -> new RefusalWeaver(className);
      default ->
          className.equals(LOADER) || className.equals(ACCESS) ? new DefineWeaver(className) : null;
    };
  }

  /** Follows each call of the natives that define a class. */
  private static final class DefineWeaver extends MemoryWeaver {
    /** Beyond the methods' own locals. No branch comes while they are in use. */
    private static final int FIRST_SLOT = 32;

    DefineWeaver(String className) {
      super(className, "defined");
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      return !name.equals("defineClass")
          ? next
          : new Code(next) {
            @Override
            public void visitMethodInsn(
                int opcode, String owner, String method, String type, boolean isInterface) {
              boolean defines =
                  owner.equals(LOADER)
                      && method.startsWith(name)
                      && method.length() == name.length() + 1;
              if (defines) {
                keepLength(Type.getArgumentTypes(type));
              }
              super.visitMethodInsn(opcode, owner, method, type, isInterface);
              if (defines) {
                mv.visitInsn(Opcodes.DUP);
                mv.visitVarInsn(Opcodes.ILOAD, FIRST_SLOT);
                callHook("defined", "(Ljava/lang/Object;I)V");
              }
            }

            /** The file's length is the argument before the protection domain. */
            private void keepLength(Type[] arguments) {
              int length = arguments.length - 1;
              while (!arguments[length].getDescriptor().endsWith("/ProtectionDomain;")) {
                length--;
              }
              length--;
              for (int i = arguments.length - 1; i >= length; i--) {
                mv.visitVarInsn(arguments[i].getOpcode(Opcodes.ISTORE), FIRST_SLOT + i - length);
              }
              for (int i = length; i < arguments.length; i++) {
                mv.visitVarInsn(arguments[i].getOpcode(Opcodes.ILOAD), FIRST_SLOT + i - length);
              }
            }

            @Override
            public void visitMaxs(int maxStack, int maxLocals) {
              if (maxLocals > FIRST_SLOT) {
                throw new UnsupportedOperationException("its methods have too many locals");
              }
              super.visitMaxs(maxStack, FIRST_SLOT + 8);
            }
          };
    }
  }

  private static final class ThreadWeaver extends MemoryWeaver {
    private static final String HOLDER = "java/lang/Thread$FieldHolder";
    private static final boolean HAS_HOLDER = Runtime.version().feature() >= 19;

    ThreadWeaver() {
      super(
          THREAD,
          "started",
          "ending",
          HAS_HOLDER ? field("holder", "L" + HOLDER + ";") : field("stackSize", "J"));
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      if (name.equals("exit")) {
        return new Code(next) {
          @Override
          void atEntry() {
            mv.visitVarInsn(Opcodes.ALOAD, 0);
            callHook("ending", "(Ljava/lang/Object;)V");
          }
        };
      }
      return !name.equals("start")
          ? next
          : new Code(next) {
            @Override
            public void visitMethodInsn(
                int opcode, String owner, String method, String type, boolean isInterface) {
              super.visitMethodInsn(opcode, owner, method, type, isInterface);
              if (method.equals("start0")) {
                mv.visitVarInsn(Opcodes.ALOAD, 0);
                if (HAS_HOLDER) {
                  loadField("holder", "L" + HOLDER + ";");
                  mv.visitFieldInsn(Opcodes.GETFIELD, HOLDER, "stackSize", "J");
                } else {
                  loadField("stackSize", "J");
                }
                callHook("started", "(Ljava/lang/Object;J)V");
              }
            }
          };
    }
  }

  /** Direct memory's limit is kept in Java, so the JVM has no event for its error. */
  private static final class RefusalWeaver extends MemoryWeaver {
    RefusalWeaver(String className) {
      super(className, "refused");
    }

    @Override
    MethodVisitor method(int access, String name, String descriptor, MethodVisitor next) {
      return !name.equals("reserveMemory") || !descriptor.startsWith("(J")
          ? next
          : new Code(next) {
            @Override
            public void visitMethodInsn(
                int opcode, String owner, String method, String type, boolean isInterface) {
              super.visitMethodInsn(opcode, owner, method, type, isInterface);
              if (owner.equals("java/lang/OutOfMemoryError") && method.equals("<init>")) {
                mv.visitInsn(Opcodes.DUP);
                mv.visitVarInsn(Opcodes.LLOAD, 0);
                callHook("refused", "(Ljava/lang/Object;J)V");
              }
            }
          };
    }
  }
}
