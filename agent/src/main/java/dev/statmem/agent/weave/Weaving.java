package dev.statmem.agent.weave;

import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies some transformers to classes that are loaded already and to later ones, and undoes it.
 */
public final class Weaving {
  /** A transformer that can tell by a class's name whether it may change it. */
  public interface Part extends ClassFileTransformer {
    /** Takes the name with slashes. It is asked of every class, so it should be quick. */
    boolean mayWeave(@Nullable ClassLoader loader, String name);

    /** Returns null to leave a class that {@link #mayWeave} has let through as it is. */
    byte @Nullable [] weave(String name, byte[] classFile);

    @Override
    default byte @Nullable [] transform(
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> redefined,
        @Nullable ProtectionDomain domain,
        byte[] classFile) {
      return name != null && mayWeave(loader, name) ? weave(name, classFile) : null;
    }
  }

  private final Instrumentation instrumentation;
  private final List<Part> parts;
  private final Consumer<String> notes;

  public Weaving(Instrumentation instrumentation, List<Part> parts, Consumer<String> notes) {
    this.instrumentation = instrumentation;
    this.parts = List.copyOf(parts);
    this.notes = notes;
  }

  public void apply() {
    // This also loads what the parts need for every class, which inside a transformer they can't.
    List<Class<?>> loaded = loadedClasses();
    for (Part part : parts) {
      instrumentation.addTransformer(part, /* canRetransform= */ true);
    }
    retransform(loaded);
  }

  public void undo() {
    parts.forEach(instrumentation::removeTransformer);
    retransform(loadedClasses());
  }

  private List<Class<?>> loadedClasses() {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> type :
        parts.isEmpty() ? new Class<?>[0] : instrumentation.getAllLoadedClasses()) {
      String name = nameOf(type);
      for (Part part : parts) {
        if (part.mayWeave(type.getClassLoader(), name) && instrumentation.isModifiableClass(type)) {
          classes.add(type);
          break;
        }
      }
    }
    return classes;
  }

  private static String nameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  private void retransform(List<Class<?>> classes) {
    if (classes.isEmpty()) {
      return;
    }
    ClassFileTransformer nans = new NanMerger(classes);
    instrumentation.addTransformer(nans, /* canRetransform= */ true);
    try {
      for (String refused : AgentSupport.retransform(instrumentation, classes)) {
        notes.accept(
            "The JVM refused to change " + refused + ", so the figures may lack its part.");
      }
    } finally {
      instrumentation.removeTransformer(nans);
    }
  }

  /** Without it, a class that has a NaN overflows its constant pool after a few attaches. */
  private static final class NanMerger implements Part {
    private final Set<String> names = new HashSet<>();

    NanMerger(List<Class<?>> classes) {
      for (Class<?> type : classes) {
        names.add(nameOf(type));
      }
    }

    @Override
    public boolean mayWeave(@Nullable ClassLoader loader, String name) {
      return names.contains(name);
    }

    @Override
    public byte @Nullable [] weave(String name, byte[] classFile) {
      byte[] merged = AgentSupport.withoutRepeatedNans(classFile);
      return merged == classFile ? null : merged;
    }
  }
}
