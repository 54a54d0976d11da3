package dev.statmem.sampler.engine.bytecode;

import dev.statmem.Engine;
import dev.statmem.Statmem;
import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.EngineReport;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.jvm.EngineUnavailableException;
import dev.statmem.sampler.jvm.Jvm;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The engine that weaves a countdown into each allocation. */
public final class BytecodeEngine implements AllocationEngine {
  // Published by the agent before it starts a sampler.
  private static volatile @Nullable Instrumentation agentInstrumentation;

  private final Instrumentation instrumentation;
  private final AllocationSink sink;
  private final ClassWeaver weaver = new ClassWeaver();
  private final Countdown countdown;
  private final Transformer transformer;
  private final @Nullable String runningMethod = runningMethod();
  private final AtomicLong events = new AtomicLong();
  private final AtomicBoolean closed = new AtomicBoolean();

  // Written by the sampler, whose calls don't overlap, and read by any thread.
  private volatile long intervalBytes;
  private volatile boolean enabled;
  private volatile long startUpBytes;
  private volatile long failuresAtClose;

  private BytecodeEngine(Instrumentation instrumentation, AllocationSink sink)
      throws ReflectiveOperationException {
    this.instrumentation = instrumentation;
    this.sink = sink;
    this.transformer = new Transformer(weaver);
    this.countdown =
        Countdown.start(
            instrumentation,
            sink::nextIntervalBytes,
            this::offer,
            weaver.cloneOverrides(),
            transformer::weaveGenerated);
  }

  /** Hands over an agent's instrumentation, so that no self-attach is needed. */
  public static void useInstrumentation(Instrumentation instrumentation) {
    agentInstrumentation = instrumentation;
  }

  /**
   * Returns the agent's instrumentation, or else attaches.
   *
   * @throws EngineUnavailableException with the cause and the cure
   */
  public static Instrumentation instrumentation() {
    Instrumentation given = agentInstrumentation;
    return given == null ? SelfAttach.instrumentation() : given;
  }

  /**
   * Starts the engine, paused.
   *
   * @throws EngineUnavailableException with the cause and the cure, leaving nothing woven
   */
  public static AllocationEngine start(AllocationSink sink) {
    Instrumentation instrumentation = instrumentation();
    if (!instrumentation.isRetransformClassesSupported()) {
      throw new EngineUnavailableException(
          "The bytecode engine's agent may not change loaded classes. Add"
              + " 'Can-Retransform-Classes: true' to the manifest of its jar.");
    }
    BytecodeEngine engine = null;
    try {
      engine = new BytecodeEngine(instrumentation, sink);
      engine.weave();
      return engine;
    } catch (EngineUnavailableException e) {
      throw e;
    } catch (ReflectiveOperationException | IOException | RuntimeException | Error e) {
      if (engine != null) {
        engine.close();
      }
      throw new EngineUnavailableException(
          "The bytecode engine failed to start on this JVM (" + e + "). Use Engine.JVMTI.", e);
    }
  }

  private void weave() throws ReflectiveOperationException, IOException {
    countdown.warmUp();
    transformer.warmUp(countdown);
    transformer.startWeaving();
    instrumentation.addTransformer(transformer, /* canRetransform= */ true);
    Retransformer retransformer = new Retransformer(instrumentation);
    List<Class<?>> loaded = retransformer.loadedClasses();
    retransformer.retransform(loaded, weaver.unwovenClasses()::add);
    // A transformer is not shown what it loads itself, nor what was half loaded when it was added.
    List<Class<?>> late = retransformer.loadedClasses();
    late.removeAll(new HashSet<>(loaded));
    retransformer.retransform(late, weaver.unwovenClasses()::add);
    startUpBytes = transformer.ownBytes();
  }

  private void offer(Object object, long drawnAtBytes) {
    if (enabled && !(Thread.currentThread() instanceof OwnThread)) {
      events.incrementAndGet();
      long sizeBytes = instrumentation.getObjectSize(object);
      sink.offer(object, object.getClass(), sizeBytes, drawnAtBytes, AllocationSink.NOT_WALKED);
    }
  }

  @Override
  public boolean sharesGaps(boolean virtualThread) {
    return false;
  }

  /** Only the report uses it, since every thread asks the sink. */
  @Override
  public void setIntervalBytes(long meanBytes) {
    intervalBytes = meanBytes;
  }

  @Override
  public void primeCurrentThread() {
    countdown.primeCurrentThread();
  }

  @Override
  public void setEnabled(boolean enabled) {
    this.enabled = enabled && !closed.get();
  }

  @Override
  public EngineReport report() {
    Omissions classes = weaver.unwovenClasses();
    Omissions methods = weaver.unwovenMethods();
    List<String> notes = new ArrayList<>();
    notes.add(
        "The bytecode engine counts objects that the JIT would have removed, and misses those that"
            + " the JVM or native code makes, such as the stack traces of exceptions.");
    if (runningMethod != null) {
      notes.add(
          "Methods that were running when the engine started, such as "
              + runningMethod
              + ", are not woven, though what they call is. Starting with -javaagent avoids that.");
    }
    if (methods.count() > 0) {
      notes.add("Not covered, being too large to weave: " + methods.summary() + ".");
    }
    if (classes.count() > 0) {
      notes.add(
          "Not covered, being too new for the weaver or failing to weave: "
              + classes.summary()
              + ".");
    }
    if (weaver.cloneOverrides().isFull()) {
      notes.add("So many classes override clone() that some clones may be counted twice.");
    }
    Map<Counter, Long> counters =
        Map.of(
            Counter.ENGINE_EVENTS, events.get(),
            Counter.UNWOVEN_CLASSES, classes.count(),
            Counter.UNWOVEN_METHODS, methods.count(),
            Counter.FAILURES, closed.get() ? failuresAtClose : countdown.failures());
    long ownBytes = transformer.ownBytes() - startUpBytes;
    return new EngineReport(Engine.BYTECODE, intervalBytes, ownBytes, 0, counters, notes);
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    failuresAtClose = countdown.failures();
    enabled = false;
    boolean wasWeaving = transformer.stopWeaving();
    try {
      if (wasWeaving && !Jvm.isExiting()) {
        Retransformer retransformer = new Retransformer(instrumentation);
        List<Class<?>> woven = retransformer.loadedClasses();
        woven.removeIf(type -> !transformer.mayHaveWoven(type));
        retransformer.retransform(woven, name -> {});
      }
    } finally {
      instrumentation.removeTransformer(transformer);
      // Last, so that no other copy of Statmem weaves while we unweave.
      countdown.close();
    }
  }

  /** Returns the program's method that is starting us, or null if its main has yet to run. */
  private static @Nullable String runningMethod() {
    String caller = null;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String className = frame.getClassName();
      if (frame.getMethodName().equals("loadClassAndCallPremain")) {
        return null;
      } else if (className.equals(Statmem.class.getName())) {
        caller = null;
      } else if (caller == null && !Retransformer.isOurs(className, null)) {
        caller = className + '.' + frame.getMethodName();
      }
    }
    return caller;
  }
}
