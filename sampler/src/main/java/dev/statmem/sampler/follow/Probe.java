package dev.statmem.sampler.follow;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * One call of {@link StatmemTasks#tell} in each method of a name.
 *
 * @param method its name, which the start of its descriptor may follow
 * @param callee the method whose calls it stands beside, or ""
 * @param subject pushes the event's subject, and leaves the rest of the stack as it was
 * @param detail pushes its detail
 */
record Probe(String method, Place place, String callee, int event, Push subject, Push detail) {
  static final String HOOKS = "java/lang/StatmemTasks";

  /** Where in the method it stands. */
  enum Place {
    ENTRY,
    /** Before each return. */
    RETURN,
    /** Before each return, and when an exception leaves the method. */
    EXIT,
    /** Before the first call of the callee. */
    FIRST_CALL,
    BEFORE_CALL,
    AFTER_CALL
  }

  /** Code without a branch. */
  interface Push {
    void write(MethodVisitor code);

    default Push then(Push next) {
      return code -> {
        write(code);
        next.write(code);
      };
    }

    default Push field(String owner, String name, String descriptor) {
      return then(code -> code.visitFieldInsn(Opcodes.GETFIELD, owner, name, descriptor));
    }

    default Push call(int opcode, String owner, String name, String descriptor) {
      boolean isInterface = opcode == Opcodes.INVOKEINTERFACE;
      return then(code -> code.visitMethodInsn(opcode, owner, name, descriptor, isInterface));
    }

    /** Passes two values to one of the hooks that return a subject or null. */
    default Push filter(String name, String arguments) {
      return call(Opcodes.INVOKESTATIC, HOOKS, name, "(" + arguments + ")Ljava/lang/Object;");
    }

    default Push hash() {
      return call(
          Opcodes.INVOKESTATIC, "java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I");
    }
  }

  boolean isIn(String name, String descriptor) {
    return (name + descriptor).startsWith(method.contains("(") ? method : method + "(");
  }

  void write(MethodVisitor code) {
    subject.write(code);
    detail.write(code);
    code.visitIntInsn(Opcodes.BIPUSH, event);
    code.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, "tell", "(Ljava/lang/Object;II)V", false);
  }
}
