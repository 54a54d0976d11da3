package dev.statmem.tests.bytecode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.bytecode.BytecodeEngine;
import dev.statmem.sampler.jvm.EngineUnavailableException;
import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;

/** Starting and closing, by self-attach, from more than one copy of Statmem. */
public final class LifecycleScenarios {
  static volatile Object kept;

  private LifecycleScenarios() {}

  /** Starts this class loader's engine, checks that it counts exactly, and leaves it running. */
  public static final class Copy implements AllocationSink, AutoCloseable {
    private final AtomicLong offers = new AtomicLong();
    private final AllocationEngine engine = BytecodeEngine.start(this);

    public Copy() {
      allocate();
      engine.setEnabled(true);
      allocate();
      if (offers.get() != 1_000) {
        throw new AssertionError(offers + " offers");
      }
    }

    @Override
    public void offer(
        Object object, Class<?> type, long sizeBytes, long intervalBytes, long stack) {
      offers.addAndGet(type == Copy[].class ? 1 : 0);
    }

    @Override
    public long nextIntervalBytes() {
      return 0;
    }

    private static void allocate() {
      for (int i = 0; i < 1_000; i++) {
        kept = new Copy[0];
      }
    }

    @Override
    public void close() {
      engine.close();
    }
  }

  public static void copiesTakeTurnsAndLeaveNothingBehind() throws Exception {
    // Loaded, but it would fail verification, and so fails the batch that it is retransformed in.
    Class<?> unlinkable =
        ClassFiles.load(
            "Unlinkable",
            ClassFiles.withRun(
                "Unlinkable",
                Opcodes.V17,
                code -> {
                  code.visitInsn(Opcodes.ICONST_0);
                  code.visitInsn(Opcodes.MONITORENTER);
                }));
    WeakReference<ClassLoader> otherLoader = runOtherCopy();
    Spy spy = new Spy();
    try (Copy copy = new Copy()) {
      String notes = String.join("\n", copy.engine.report().notes());
      assertTrue(notes.contains(unlinkable.getName()), notes);
      assertTrue(notes.contains("running when the engine started, such as dev.statmem.tests"));
      ByteBuddyAgent.getInstrumentation().addTransformer(spy, true);
      ByteBuddyAgent.getInstrumentation().retransformClasses(ArrayList.class, Copy.class);
      assertEquals(List.of(true, true), List.copyOf(spy.woven.values()));
    }
    assertEquals(List.of(false, false), List.copyOf(spy.woven.values()));
    for (int i = 0; i < 5 && !otherLoader.refersTo(null); i++) {
      System.gc();
    }
    assertNull(otherLoader.get(), "The closed copy's class loader is pinned");
  }

  /** The JVM finds no NaN equal to another, so each retransformation appends all that it gets. */
  public static void restartsDoNotMultiplyNanConstants() throws Exception {
    Instrumentation instrumentation = ByteBuddyAgent.install();
    Spy spy = new Spy();
    instrumentation.addTransformer(spy, true);
    for (int doubling = 0; doubling < 8; doubling++) {
      instrumentation.retransformClasses(Double.class);
    }
    int bytesBefore = spy.doubleClassBytes;
    instrumentation.removeTransformer(spy);
    new Copy().close();
    instrumentation.addTransformer(spy, true);
    instrumentation.retransformClasses(Double.class);
    // The last doubling adds 128 constants of 9 bytes. Another would add 256 more.
    assertTrue(spy.doubleClassBytes - bytesBefore < 256 * 9, spy.doubleClassBytes + " bytes");
  }

  private static WeakReference<ClassLoader> runOtherCopy() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
            new URLClassLoader(
                classPath.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
        AutoCloseable other =
            (AutoCloseable) loader.loadClass(Copy.class.getName()).getConstructor().newInstance()) {
      assertEquals(loader, other.getClass().getClassLoader());
      String refusal = assertThrows(EngineUnavailableException.class, Copy::new).getMessage();
      assertTrue(refusal.contains("Another copy of Statmem"), refusal);
      return new WeakReference<>(loader);
    }
  }

  /** Comes after the engine's transformer, and notes how the JVM last received each class. */
  private static final class Spy implements ClassFileTransformer {
    final Map<String, Boolean> woven = new ConcurrentHashMap<>();
    volatile int doubleClassBytes;

    @Override
    public byte[] transform(
        ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
      if (old == Double.class) {
        doubleClassBytes = file.length;
      } else if (old == ArrayList.class || old == Copy.class) {
        // Writing it anew drops the constants that the JVM keeps from earlier versions.
        ClassWriter used = new ClassWriter(0);
        new ClassReader(file).accept(used, 0);
        woven.put(
            name, new String(used.toByteArray(), ISO_8859_1).contains("java/lang/StatmemHooks"));
      }
      return null;
    }
  }

  /** Prints why the engine can't start. */
  public static void main(String[] args) {
    try {
      new Copy().close();
    } catch (EngineUnavailableException e) {
      System.out.println(e.getMessage());
    }
  }
}
