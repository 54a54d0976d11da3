package dev.statmem.sampler.follow;

import dev.statmem.sampler.follow.Probe.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Weaves the probes of one class, all of them or none. It adds no member, no local and no branch,
 * so the class may be loaded already, and other agents may weave it too.
 */
final class ProbeWeaver extends ClassVisitor {
  /** The most that a probe adds to the operand stack. */
  private static final int STACK_WORDS = 4;

  private final String className;
  private final List<Probe> probes;
  private final Set<Probe> woven = Collections.newSetFromMap(new IdentityHashMap<>());

  private ProbeWeaver(ClassWriter writer, String className, List<Probe> probes) {
    super(Opcodes.ASM9, writer);
    this.className = className;
    this.probes = probes;
  }

  /** Returns the woven class file, or null if a probe has found no place. */
  static byte @Nullable [] weave(ClassReader reader, List<Probe> probes) {
    ClassWriter writer = new ClassWriter(reader, 0);
    ProbeWeaver weaver = new ProbeWeaver(writer, reader.getClassName(), probes);
    reader.accept(weaver, ClassReader.EXPAND_FRAMES);
    return weaver.woven.size() == probes.size() ? writer.toByteArray() : null;
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    List<Probe> own = new ArrayList<>();
    for (Probe probe : probes) {
      if (probe.isIn(name, descriptor)) {
        own.add(probe);
      }
    }
    return own.isEmpty() ? next : new Probed(next, descriptor, own);
  }

  private final class Probed extends MethodVisitor {
    private final String descriptor;
    private final List<Probe> own;
    private final Label start = new Label();

    Probed(MethodVisitor next, String descriptor, List<Probe> own) {
      super(Opcodes.ASM9, next);
      this.descriptor = descriptor;
      this.own = own;
    }

    private void write(Place place, String callee) {
      for (Probe probe : own) {
        if (probe.place() == place
            && probe.callee().equals(callee)
            && (woven.add(probe) || place != Place.FIRST_CALL)) {
          probe.write(mv);
        }
      }
    }

    @Override
    public void visitCode() {
      super.visitCode();
      write(Place.ENTRY, "");
      mv.visitLabel(start);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        write(Place.RETURN, "");
        write(Place.EXIT, "");
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isInterface) {
      write(Place.FIRST_CALL, name);
      write(Place.BEFORE_CALL, name);
      super.visitMethodInsn(opcode, owner, name, type, isInterface);
      write(Place.AFTER_CALL, name);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      for (Probe probe : own) {
        if (probe.place() == Place.EXIT) {
          // Last in the table, so that the method's own handlers come first.
          Label handler = new Label();
          mv.visitTryCatchBlock(start, handler, handler, null);
          mv.visitLabel(handler);
          Object[] locals = arguments();
          mv.visitFrame(
              Opcodes.F_NEW, locals.length, locals, 1, new Object[] {"java/lang/Throwable"});
          probe.write(mv);
          mv.visitInsn(Opcodes.ATHROW);
        }
      }
      super.visitMaxs(maxStack + STACK_WORDS, maxLocals);
    }

    /** ByteBuddy's advice refuses a frame that lacks them. They are all references or ints. */
    private Object[] arguments() {
      List<Object> locals = new ArrayList<>(List.of(className));
      for (Type type : Type.getArgumentTypes(descriptor)) {
        locals.add(type.getSort() == Type.INT ? Opcodes.INTEGER : type.getInternalName());
      }
      return locals.toArray();
    }
  }
}
