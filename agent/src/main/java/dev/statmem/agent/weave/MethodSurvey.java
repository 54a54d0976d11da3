package dev.statmem.agent.weave;

import java.util.Arrays;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** A first pass over a method, which learns what {@link RegionWeaver} must know at its start. */
final class MethodSurvey extends MethodVisitor {
  private final String regionName;
  private final boolean constructor;
  private int unconstructedObjects;
  private int constructorCalls;
  private int superCalls;
  private int superCallIndex;
  private boolean jumpsAcrossSuperCall;
  private int maxLocals;

  MethodSurvey(String regionName, boolean constructor) {
    super(Opcodes.ASM9);
    this.regionName = regionName;
    this.constructor = constructor;
  }

  String regionName() {
    return regionName;
  }

  /** Returns the first local variable that the method doesn't use. */
  int freeLocal() {
    return maxLocals;
  }

  /**
   * Returns after how many constructor calls the region opens. In a constructor that is after
   * {@code super(...)} or {@code this(...)}, since no handler may cover that call. Elsewhere it is
   * 0.
   */
  int opensAfterConstructorCalls() {
    return superCallIndex;
  }

  /** Returns false for a constructor that chooses among {@code super} calls, as Groovy's do. */
  boolean canBeRegion() {
    return maxLocals < 0xFFFF && (!constructor || (superCalls == 1 && !jumpsAcrossSuperCall));
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode == Opcodes.NEW) {
      unconstructedObjects++;
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (!constructor || !name.equals("<init>")) {
      return;
    }
    constructorCalls++;
    if (unconstructedObjects > 0) {
      unconstructedObjects--;
    } else {
      superCalls++;
      superCallIndex = constructorCalls;
    }
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] locals, int depth, Object[] stack) {
    // Before the call every frame must have an unconstructed "this", and after it none. Otherwise
    // code jumps across the call, into the region or out of it.
    boolean unconstructed =
        Arrays.asList(locals).subList(0, localCount).contains(Opcodes.UNINITIALIZED_THIS);
    jumpsAcrossSuperCall |= unconstructed == (superCalls > 0);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    this.maxLocals = maxLocals;
  }
}
