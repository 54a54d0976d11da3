package dev.statmem.sampler.engine.bytecode;

import net.bytebuddy.jar.asm.ConstantDynamic;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/**
 * Follows which slots of the operand stack surely hold the same value as the slot beneath. That
 * proves the usual {@code new, dup, arguments, invokespecial}. In doubt it forgets, which is safe.
 */
class StackCopies extends MethodVisitor implements Opcodes {
  /** A bit per slot, with the top of the stack lowest. */
  private long copies;

  StackCopies(MethodVisitor next) {
    super(ASM9, next);
  }

  /** Returns whether the slot under this many others is known to repeat the one beneath it. */
  final boolean isCopy(int depth) {
    return depth < Long.SIZE && (copies >>> depth & 1) != 0;
  }

  /** Returns the slots that a method's arguments take, without the receiver. */
  static int argumentSlots(String descriptor) {
    return (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
  }

  private void replace(int popped, int pushed) {
    copies = popped < Long.SIZE ? copies >>> popped << pushed : 0;
  }

  private void call(int receivers, String descriptor) {
    int resultSlots = Type.getArgumentsAndReturnSizes(descriptor) & 3;
    replace(receivers + argumentSlots(descriptor), resultSlots);
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] locals, int count, Object[] stack) {
    super.visitFrame(type, localCount, locals, count, stack);
    copies = 0;
    for (int i = 0; i < count; i++) {
      replace(0, LONG.equals(stack[i]) || DOUBLE.equals(stack[i]) ? 2 : 1);
      // A frame names an object that awaits its constructor by the label of its new.
      if (i > 0 && stack[i] instanceof Label && stack[i].equals(stack[i - 1])) {
        copies |= 1;
      }
    }
  }

  @Override
  public void visitInsn(int opcode) {
    super.visitInsn(opcode);
    switch (opcode) {
      case DUP -> copies = copies << 1 | 1;
      case ACONST_NULL, ICONST_M1, ICONST_0, ICONST_1, ICONST_2, ICONST_3, ICONST_4, ICONST_5 ->
          replace(0, 1);
      case FCONST_0, FCONST_1, FCONST_2 -> replace(0, 1);
      case LCONST_0, LCONST_1, DCONST_0, DCONST_1 -> replace(0, 2);
      case POP -> replace(1, 0);
      case ARRAYLENGTH, INEG, I2B, I2C, I2S, I2F, F2I -> replace(1, 1);
      case I2L, I2D, F2L, F2D -> replace(1, 2);
      case IALOAD, FALOAD, AALOAD, BALOAD, CALOAD, SALOAD, L2I, L2F, D2I, D2F -> replace(2, 1);
      case IADD, ISUB, IMUL, IDIV, IREM, ISHL, ISHR, IUSHR, IAND, IOR, IXOR -> replace(2, 1);
      case FADD, FSUB, FMUL, FDIV -> replace(2, 1);
      case LALOAD, DALOAD, L2D, D2L, LNEG, DNEG -> replace(2, 2);
      case IASTORE, FASTORE, AASTORE, BASTORE, CASTORE, SASTORE -> replace(3, 0);
      case LADD, LSUB, LMUL, LDIV, LREM, LAND, LOR, LXOR, DADD, DSUB, DMUL, DDIV -> replace(4, 2);
      default -> copies = 0;
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    super.visitIntInsn(opcode, operand);
    replace(opcode == NEWARRAY ? 1 : 0, 1);
  }

  @Override
  public void visitVarInsn(int opcode, int local) {
    super.visitVarInsn(opcode, local);
    switch (opcode) {
      case ILOAD, FLOAD, ALOAD -> replace(0, 1);
      case LLOAD, DLOAD -> replace(0, 2);
      case ISTORE, FSTORE, ASTORE -> replace(1, 0);
      default -> copies = 0;
    }
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    replace(opcode == NEW ? 0 : 1, 1);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    super.visitFieldInsn(opcode, owner, name, descriptor);
    int slots = descriptor.equals("J") || descriptor.equals("D") ? 2 : 1;
    switch (opcode) {
      case GETSTATIC -> replace(0, slots);
      case GETFIELD -> replace(1, slots);
      default -> copies = 0;
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    call(opcode == INVOKESTATIC ? 0 : 1, descriptor);
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
    call(0, descriptor);
  }

  @Override
  public void visitLdcInsn(Object value) {
    super.visitLdcInsn(value);
    if (value instanceof ConstantDynamic constant) {
      replace(0, constant.getSize());
    } else {
      replace(0, value instanceof Long || value instanceof Double ? 2 : 1);
    }
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    super.visitMultiANewArrayInsn(descriptor, dimensions);
    replace(dimensions, 1);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    super.visitJumpInsn(opcode, target);
    copies = 0;
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
    super.visitTableSwitchInsn(min, max, otherwise, targets);
    copies = 0;
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
    super.visitLookupSwitchInsn(otherwise, keys, targets);
    copies = 0;
  }
}
