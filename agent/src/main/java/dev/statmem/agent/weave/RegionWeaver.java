package dev.statmem.agent.weave;

import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * Wraps a method's code as {@code Object region = enter(name); try { ... } finally { close(region);
 * }}.
 *
 * <p>The method's frames are extended by the one new local. Computing them afresh would mean
 * loading the program's classes.
 */
final class RegionWeaver extends MethodVisitor {
  private final MethodSurvey survey;
  private final boolean hasFrames;
  private final Label start = new Label();
  private int constructorCalls;
  private boolean open;

  RegionWeaver(MethodVisitor next, MethodSurvey survey, boolean hasFrames) {
    super(Opcodes.ASM9, next);
    this.survey = survey;
    this.hasFrames = hasFrames;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    openIfDue();
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    if (!open && name.equals("<init>")) {
      constructorCalls++;
      openIfDue();
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      closeRegion();
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] locals, int depth, Object[] stack) {
    if (open) {
      Object[] extended =
          StackFrames.withLocals(locals, localCount, survey.freeLocal(), "java/lang/Object");
      super.visitFrame(type, extended.length, extended, depth, stack);
    } else {
      super.visitFrame(type, localCount, locals, depth, stack);
    }
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    // Added last, so that the method's own handlers come first.
    Label handler = new Label();
    super.visitTryCatchBlock(start, handler, handler, null);
    super.visitLabel(handler);
    if (hasFrames) {
      visitFrame(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    }
    closeRegion();
    super.visitInsn(Opcodes.ATHROW);
    super.visitMaxs(Math.max(2, maxStack + 1), maxLocals + 1);
  }

  private void openIfDue() {
    if (constructorCalls == survey.opensAfterConstructorCalls()) {
      super.visitLdcInsn(survey.regionName());
      callHook("enter", "(Ljava/lang/String;)Ljava/lang/Object;");
      super.visitVarInsn(Opcodes.ASTORE, survey.freeLocal());
      super.visitLabel(start);
      open = true;
    }
  }

  private void closeRegion() {
    super.visitVarInsn(Opcodes.ALOAD, survey.freeLocal());
    callHook("close", "(Ljava/lang/Object;)V");
  }

  private void callHook(String name, String descriptor) {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, Hooks.CLASS, name, descriptor, false);
  }
}
