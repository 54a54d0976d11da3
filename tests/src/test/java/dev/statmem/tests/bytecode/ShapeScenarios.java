package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.internal.model.Counter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.AbstractMap.SimpleEntry;
import java.util.function.Consumer;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;

/** Code of unusual shape or size verifies, runs, and is counted or listed as not covered. */
public final class ShapeScenarios implements Opcodes {
  private static final String ENTRY = Type.getInternalName(SimpleEntry.class);

  private ShapeScenarios() {}

  private static long count(Class<?> type, Class<?> program, String method) throws Exception {
    Method run = program.getMethod(method);
    return TestEngine.count(type, () -> run.invoke(null));
  }

  private static Class<?> load(String name, int version, Consumer<MethodVisitor> body) {
    TestEngine.ENGINE.primeCurrentThread();
    return ClassFiles.load(name, ClassFiles.withRun(name, version, body));
  }

  private static void assertOneEntry(Consumer<MethodVisitor> body) throws Exception {
    for (int version : new int[] {V1_4, V17}) {
      assertEquals(1, count(SimpleEntry.class, load("Shape", version, body), "run"));
    }
  }

  private static void insns(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) {
      code.visitInsn(opcode);
    }
  }

  private static void construct(MethodVisitor code) {
    String descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)V";
    code.visitMethodInsn(INVOKESPECIAL, ENTRY, "<init>", descriptor, false);
  }

  private static String notes() {
    return String.join("\n", TestEngine.ENGINE.report().notes());
  }

  public static void newWithoutDup() throws Exception {
    assertOneEntry(
        code -> {
          code.visitTypeInsn(NEW, ENTRY);
          insns(code, ACONST_NULL, ACONST_NULL);
          construct(code);
        });
  }

  public static void newAfterItsArguments() throws Exception {
    assertOneEntry(
        code -> {
          insns(code, ACONST_NULL, ACONST_NULL);
          code.visitTypeInsn(NEW, ENTRY);
          insns(code, DUP_X2, DUP_X2, POP);
          construct(code);
          insns(code, POP);
        });
  }

  /** As Kotlin and Scala compile a try among the arguments. */
  public static void newThatWaitsInLocals() throws Exception {
    assertOneEntry(
        code -> {
          code.visitTypeInsn(NEW, ENTRY);
          insns(code, DUP);
          code.visitVarInsn(ASTORE, 0);
          code.visitVarInsn(ASTORE, 1);
          code.visitVarInsn(ALOAD, 1);
          code.visitVarInsn(ALOAD, 0);
          insns(code, ACONST_NULL, ACONST_NULL);
          construct(code);
          insns(code, POP);
        });
  }

  public static void dupWhoseOriginalIsReplaced() throws Exception {
    assertOneEntry(
        code -> {
          code.visitTypeInsn(NEW, ENTRY);
          insns(code, DUP, SWAP, POP, ICONST_0, SWAP, ACONST_NULL, ACONST_NULL);
          construct(code);
          insns(code, POP);
        });
  }

  public static void oneNewWithAConstructorCallOnEachBranch() throws Exception {
    assertOneEntry(
        code -> {
          Label other = new Label();
          Label end = new Label();
          code.visitTypeInsn(NEW, ENTRY);
          insns(code, DUP, ACONST_NULL, ACONST_NULL, ICONST_0);
          code.visitJumpInsn(IFEQ, other);
          construct(code);
          code.visitJumpInsn(GOTO, end);
          code.visitLabel(other);
          construct(code);
          code.visitLabel(end);
          insns(code, POP);
        });
  }

  public static void aJumpThatWeavingStretchesPast32Kilobytes() throws Exception {
    Class<?> program =
        load(
            "FarJump",
            V17,
            code -> {
              Label end = new Label();
              insns(code, ICONST_1);
              code.visitJumpInsn(IFEQ, end);
              ClassFiles.shortArrays(code, 5_000);
              code.visitLabel(end);
            });
    assertEquals(5_000, count(short[].class, program, "run"));
  }

  public static void methodsThatWouldPassALimitRunUnchangedAndAreNamed() throws Exception {
    long before = TestEngine.ENGINE.report().counters().get(Counter.UNWOVEN_METHODS);
    Class<?> huge = load("Near64Kilobytes", V17, code -> ClassFiles.shortArrays(code, 16_000));
    Class<?> large = load("NearJitLimit", V17, code -> ClassFiles.shortArrays(code, 1_900));
    for (Class<?> program : new Class<?>[] {huge, large}) {
      assertEquals(0, count(short[].class, program, "run"));
      assertEquals(1, count(short[].class, program, "small"));
      assertTrue(notes().contains(program.getName() + ".run"), notes());
    }
    assertEquals(before + 2, TestEngine.ENGINE.report().counters().get(Counter.UNWOVEN_METHODS));
  }

  public static void aClassFileFromTheFutureRunsUnchangedAndIsNamed() throws Exception {
    long before = TestEngine.ENGINE.report().counters().get(Counter.UNWOVEN_CLASSES);
    byte[] present = ClassFiles.withRun("Future", V17, code -> {});
    byte[] future = present.clone();
    future[7] = 120; // The major version.
    // After the weaver has seen it, this plays the JVM that knows the version.
    ClassFileTransformer futureJvm =
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            return "Future".equals(name) && file.length == future.length ? present : null;
          }
        };
    ByteBuddyAgent.getInstrumentation().addTransformer(futureJvm, true);
    Class<?> program = ClassFiles.load("Future", future);
    ByteBuddyAgent.getInstrumentation().removeTransformer(futureJvm);
    assertEquals(0, count(short[].class, program, "small"));
    assertEquals(before + 1, TestEngine.ENGINE.report().counters().get(Counter.UNWOVEN_CLASSES));
    assertTrue(notes().contains("Future"), notes());
  }

  public static void aBrokenClassFileGetsTheJvmsOwnError() {
    TestEngine.ENGINE.primeCurrentThread();
    assertThrows(ClassFormatError.class, () -> ClassFiles.load("Broken", new byte[] {1, 2, 3}));
  }

  public static void theWeaversOwnWorkIsNotSampled() {
    byte[] classFile = ClassFiles.withRun("Quiet", V17, code -> ClassFiles.shortArrays(code, 500));
    ClassFiles.load("Quiet", classFile);
    long ownBytesBefore = TestEngine.ENGINE.report().ownBytes();
    for (TestEngine.Offer offer : TestEngine.offers(() -> ClassFiles.load("Quiet", classFile))) {
      assertTrue(offer.sizeBytes() < classFile.length, offer::toString);
      assertFalse(offer.type().getName().contains("asm"), offer::toString);
    }
    assertTrue(TestEngine.ENGINE.report().ownBytes() > ownBytesBefore + classFile.length);
  }

  public static void theProgramGainsNoAccessToTheJdk() {
    TestEngine.ENGINE.primeCurrentThread();
    Module program = ShapeScenarios.class.getModule();
    assertFalse(Object.class.getModule().isOpen("java.lang", program));
    assertFalse(Object.class.getModule().isExported("jdk.internal.misc", program));
  }
}
