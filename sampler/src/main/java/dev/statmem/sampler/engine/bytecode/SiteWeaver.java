package dev.statmem.sampler.engine.bytecode;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodTooLargeException;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;

/**
 * Puts a call to {@link StatmemHooks} after each allocation in one method.
 *
 * <p>What it adds has no branch and leaves the stack as it was, so the method's stack map frames
 * stay true and no class need be loaded to compute new ones. Added code goes straight to {@code
 * mv}, past the bookkeeping of the superclass.
 */
final class SiteWeaver extends StackCopies {
  static final String HOOKS = "java/lang/" + StatmemHooks.class.getSimpleName();

  private static final String TAKES_OBJECT = "(Ljava/lang/Object;)V";

  /** HotSpot compiles no method that is longer. */
  private static final int JIT_LIMIT_BYTES = 8000;

  /** The class that a method belongs to. */
  record Host(String name, String superName, boolean hasFrames) {}

  private record New(String type, int line) {}

  private final Host host;
  private final String methodName;
  private final String methodDescriptor;
  private final MethodScan.Code code;
  private final List<New> unconstructed = new ArrayList<>();
  private int line;
  private int maxLocals;

  SiteWeaver(MethodVisitor next, Host host, String name, String descriptor, MethodScan.Code code) {
    super(next);
    this.host = host;
    this.methodName = name;
    this.methodDescriptor = descriptor;
    this.code = code;
    this.maxLocals = code.maxLocals();
  }

  @Override
  public void visitLineNumber(int line, Label start) {
    super.visitLineNumber(line, start);
    this.line = line;
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    super.visitIntInsn(opcode, operand);
    if (opcode == NEWARRAY) {
      countTop("allocated");
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    if (opcode == ANEWARRAY) {
      countTop("allocated");
    } else if (opcode == NEW) {
      unconstructed.add(new New(type, line));
    }
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    super.visitMultiANewArrayInsn(descriptor, dimensions);
    countTop("allocatedNested");
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (name.equals("<init>")) {
      visitConstructorCall(owner, descriptor);
      return;
    }
    Call call = Call.of(owner, name, descriptor);
    int buffer = call == Call.RETURNS_NEW_OR_BUFFER ? keepTop() : -1;
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    if (call == Call.RETURNS_NEW) {
      countTop("allocated");
    } else if (call == Call.RETURNS_NEW_NESTED) {
      countTop("allocatedNested");
    } else if (call == Call.RETURNS_NEW_OR_BUFFER) {
      mv.visitInsn(DUP);
      takeBack(Type.getType(Object.class), buffer);
      hook("allocatedUnlessReused", "(Ljava/lang/Object;Ljava/lang/Object;)V");
    } else if (call == Call.CLONE && opcode != INVOKESTATIC && !isInterface) {
      countClone(opcode == INVOKESPECIAL);
    } else if (descriptor.endsWith(")[B") && Call.generatesClasses(host.name())) {
      hook("generated", "([B)[B");
    }
  }

  /** The verifier lets no method see an object before its constructor, so it is counted after. */
  private void visitConstructorCall(String owner, String descriptor) {
    int last = unconstructed.size() - 1;
    boolean followsNew = last >= 0 && unconstructed.get(last).type().equals(owner);
    if (!followsNew && methodName.equals("<init>")) {
      // It is this(...) or super(...).
      super.visitMethodInsn(INVOKESPECIAL, owner, "<init>", descriptor, false);
      return;
    }
    boolean staysOnStack = isCopy(argumentSlots(descriptor));
    if (!staysOnStack) {
      copyReceiver(Type.getArgumentTypes(descriptor));
    }
    super.visitMethodInsn(INVOKESPECIAL, owner, "<init>", descriptor, false);
    int lineOfNew = followsNew ? unconstructed.remove(last).line() : line;
    boolean spansLines = lineOfNew != line && lineOfNew != 0;
    if (spansLines) {
      startLine(lineOfNew);
    }
    if (staysOnStack) {
      mv.visitInsn(DUP);
    }
    hook("allocated", TAKES_OBJECT);
    if (spansLines) {
      startLine(line);
      // The next instruction may start a line of its own, and HotSpot takes the first of two.
      mv.visitInsn(NOP);
    }
  }

  /** Digs the receiver out from under the arguments, which works for code of any shape. */
  private void copyReceiver(Type[] arguments) {
    int slots = 0;
    for (Type argument : arguments) {
      slots += argument.getSize();
    }
    int local = spareLocals(slots) + slots;
    for (int i = arguments.length - 1; i >= 0; i--) {
      local -= arguments[i].getSize();
      mv.visitVarInsn(arguments[i].getOpcode(ISTORE), local);
    }
    mv.visitInsn(DUP);
    for (Type argument : arguments) {
      takeBack(argument, local);
      local += argument.getSize();
    }
  }

  private void countClone(boolean isSuperCall) {
    if (isSuperCall && host.superName().equals("java/lang/Object")) {
      countTop("allocated");
      return;
    }
    mv.visitInsn(DUP);
    if (isSuperCall) {
      mv.visitLdcInsn(host.superName().replace('/', '.'));
    } else {
      mv.visitInsn(ACONST_NULL);
    }
    hook("cloned", "(Ljava/lang/Object;Ljava/lang/String;)V");
  }

  private int keepTop() {
    int local = spareLocals(1);
    mv.visitInsn(DUP);
    mv.visitVarInsn(ASTORE, local);
    return local;
  }

  /** Loads a spare local and clears it, or an interpreted frame would keep the object alive. */
  private void takeBack(Type type, int local) {
    mv.visitVarInsn(type.getOpcode(ILOAD), local);
    if (type.getOpcode(ILOAD) == ALOAD) {
      mv.visitInsn(ACONST_NULL);
      mv.visitVarInsn(ASTORE, local);
    }
  }

  /** Without frames each use gets its own, or the verifier would load classes to merge them. */
  private int spareLocals(int slots) {
    int first = host.hasFrames() ? code.maxLocals() : maxLocals;
    maxLocals = Math.max(maxLocals, first + slots);
    return first;
  }

  private void startLine(int number) {
    Label start = new Label();
    mv.visitLabel(start);
    mv.visitLineNumber(number, start);
  }

  private void countTop(String hook) {
    mv.visitInsn(DUP);
    hook(hook, TAKES_OBJECT);
  }

  private void hook(String name, String descriptor) {
    mv.visitMethodInsn(INVOKESTATIC, HOOKS, name, descriptor, false);
  }

  @Override
  public void visitMaxs(int maxStack, int unwovenMaxLocals) {
    Label end = new Label();
    mv.visitLabel(end);
    boolean losesJit =
        code.lengthBytes() <= JIT_LIMIT_BYTES
            && end.getOffset() > JIT_LIMIT_BYTES
            && !methodName.equals("<clinit>");
    if (losesJit || Math.max(maxStack + 2, maxLocals) > 0xffff) {
      throw new MethodTooLargeException(host.name(), methodName, methodDescriptor, end.getOffset());
    }
    super.visitMaxs(maxStack + 2, maxLocals);
  }
}
