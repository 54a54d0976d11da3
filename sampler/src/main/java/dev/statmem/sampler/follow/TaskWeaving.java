package dev.statmem.sampler.follow;

import dev.statmem.internal.spi.Release;
import dev.statmem.sampler.engine.bytecode.BytecodeEngine;
import dev.statmem.sampler.engine.bytecode.JavaBase;
import dev.statmem.sampler.engine.bytecode.Retransformer;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.ClassFiles;
import dev.statmem.sampler.shim.Shim;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;

/** Puts the probes in and takes them out: through the shim, or else as the bytecode engine does. */
final class TaskWeaving implements ClassFileTransformer {
  private final Map<String, List<Probe>> probes = new ProbeTable().byClass;
  private final @Nullable Instrumentation instrumentation =
      Shim.isLoaded() ? null : BytecodeEngine.instrumentation();
  private final Class<?> hooks = JavaBase.define(instrumentation, StatmemTasks.class);
  private final ThreadCells cells;
  private final Consumer<String> gaps;

  /**
   * @param gaps is told why a class was not woven, on any thread
   */
  TaskWeaving(ThreadCells cells, Consumer<String> gaps) {
    this.cells = cells;
    this.gaps = gaps;
  }

  /** Returns false, and does nothing, if the hooks are another sampler's or another release's. */
  boolean connect(Follower follower) throws ReflectiveOperationException {
    synchronized (hooks) {
      Field field = hooks.getField("follower");
      boolean free =
          field.get(null) == null && hooks.getField("RELEASE").get(null).equals(Release.VERSION);
      if (free) {
        field.set(null, follower);
      }
      return free;
    }
  }

  void apply() {
    // A class that another thread is loading now would miss both the hook and the list of loaded
    // ones.
    for (String name : probes.keySet()) {
      Class<?> unused = Class.forName(Object.class.getModule(), name.replace('/', '.'));
    }
    if (instrumentation == null) {
      ClassFiles.weaveWith(this::weave, probes.keySet());
    } else {
      instrumentation.addTransformer(this, /* canRetransform= */ true);
      retransform(instrumentation);
    }
  }

  void undo() throws ReflectiveOperationException {
    try {
      if (Jvm.isExiting()) {
        return;
      } else if (instrumentation == null) {
        ClassFiles.weaveWith(null, probes.keySet());
      } else {
        instrumentation.removeTransformer(this);
        retransform(instrumentation);
      }
    } finally {
      hooks.getField("follower").set(null, null);
    }
  }

  private void retransform(Instrumentation agent) {
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> type : agent.getAllLoadedClasses()) {
      if (probes.containsKey(type.getName().replace('.', '/'))) {
        loaded.add(type);
      }
    }
    new Retransformer(agent).retransform(loaded, name -> gaps.accept("the JVM refused " + name));
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    return name != null && probes.containsKey(name) ? weave(classFile) : null;
  }

  private byte @Nullable [] weave(byte[] classFile) {
    try (Muted unused = cells.mute()) {
      ClassReader reader = new ClassReader(classFile);
      byte[] woven =
          ProbeWeaver.weave(reader, probes.getOrDefault(reader.getClassName(), List.of()));
      if (woven == null) {
        gaps.accept(reader.getClassName() + " is built in a way that Statmem doesn't know");
      }
      return woven;
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      gaps.accept(e.toString());
      return null;
    }
  }
}
