package dev.statmem.agent;

import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies some transformers to classes that are loaded already and to later ones, and undoes it.
 */
final class Weaving {
  /** A transformer that can tell by a class's name whether it may change it. */
  interface Part extends ClassFileTransformer {
    /** Takes the name with slashes. It is asked of every class, so it should be quick. */
    boolean mayWeave(@Nullable ClassLoader loader, String name);
  }

  private final Instrumentation instrumentation;
  private final List<Part> parts;
  private final Notes notes;

  Weaving(Instrumentation instrumentation, List<Part> parts, Notes notes) {
    this.instrumentation = instrumentation;
    this.parts = List.copyOf(parts);
    this.notes = notes;
  }

  void apply() {
    // This also loads what the parts need for every class, which inside a transformer they can't.
    List<Class<?>> loaded = loadedClasses();
    for (Part part : parts) {
      instrumentation.addTransformer(part, /* canRetransform= */ true);
    }
    retransform(loaded);
  }

  void undo() {
    parts.forEach(instrumentation::removeTransformer);
    retransform(loadedClasses());
  }

  private List<Class<?>> loadedClasses() {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> type :
        parts.isEmpty() ? new Class<?>[0] : instrumentation.getAllLoadedClasses()) {
      String name = type.getName().replace('.', '/');
      for (Part part : parts) {
        if (part.mayWeave(type.getClassLoader(), name) && instrumentation.isModifiableClass(type)) {
          classes.add(type);
          break;
        }
      }
    }
    return classes;
  }

  private void retransform(List<Class<?>> classes) {
    if (classes.isEmpty()) {
      return;
    }
    ClassFileTransformer nans = new NanMerger(Set.copyOf(classes));
    instrumentation.addTransformer(nans, /* canRetransform= */ true);
    try {
      for (String refused : AgentSupport.retransform(instrumentation, classes)) {
        notes.add("The JVM refused to change " + refused + ", so the figures may lack its part.");
      }
    } finally {
      instrumentation.removeTransformer(nans);
    }
  }

  /** Without it, a class that has a NaN overflows its constant pool after a few attaches. */
  private static final class NanMerger implements ClassFileTransformer {
    private final Set<Class<?>> classes;

    NanMerger(Set<Class<?>> classes) {
      this.classes = classes;
    }

    @Override
    public byte @Nullable [] transform(
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> redefined,
        @Nullable ProtectionDomain domain,
        byte[] classFile) {
      boolean ours = redefined != null && classes.contains(redefined);
      byte[] merged = ours ? AgentSupport.withoutRepeatedNans(classFile) : classFile;
      return merged == classFile ? null : merged;
    }
  }
}
