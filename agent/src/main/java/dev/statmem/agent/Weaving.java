package dev.statmem.agent;

import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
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
    for (String refused : AgentSupport.retransform(instrumentation, classes)) {
      notes.add("The JVM refused to change " + refused + ", so the figures may lack its part.");
    }
  }
}
