package dev.statmem.junit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Quantities;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * What the annotations and the settings ask of one test.
 *
 * @param reported whether it goes on the page
 * @param keptAfter whether a collection must back its live figures
 */
record TestPlan(
    String name,
    @Nullable Budget allocates,
    @Nullable Budget keeps,
    @Nullable Budget peaks,
    boolean reported,
    boolean keptAfter,
    long intervalBytes) {

  /** A limit, and the annotation that set it, as it was written. */
  record Budget(String annotation, long maxBytes, int warmUps) {
    Budget {
      if (warmUps < 0) {
        throw new ExtensionConfigurationException(
            annotation + ": warmUps is " + warmUps + "; write 0 or more.");
      }
    }

    static Budget of(Annotation source, String size, int warmUps) {
      String annotation = "@" + source.annotationType().getSimpleName() + "(\"" + size + "\")";
      try {
        return new Budget(annotation, Quantities.bytes(size), warmUps);
      } catch (IllegalArgumentException e) {
        throw new ExtensionConfigurationException(annotation + ": " + e.getMessage(), e);
      }
    }
  }

  static TestPlan of(ExtensionContext context, Settings settings) {
    List<ExtensionContext> lineage = lineage(context);
    Budget allocates = nearest(lineage, TestPlan::allocationBudget);
    Budget keeps = nearest(lineage, TestPlan::keepingBudget);
    Budget peaks = nearest(lineage, TestPlan::peakBudget);
    boolean budgeted = allocates != null || keeps != null || peaks != null;
    boolean reported =
        !budgeted
            || settings.autoDetected()
            || nearest(lineage, each -> findAnnotation(each, ProfileAllocations.class)) != null;
    return new TestPlan(
        name(lineage),
        allocates,
        keeps,
        peaks,
        reported,
        keeps != null || (reported && settings.keptAfter()),
        budgeted ? 0 : settings.intervalBytes());
  }

  boolean hasBudget() {
    return allocates != null || collects();
  }

  /** Returns whether it has a budget on live bytes. */
  boolean collects() {
    return keeps != null || peaks != null;
  }

  int warmUps() {
    return Stream.of(allocates, keeps, peaks)
        .mapToInt(budget -> budget == null ? 0 : budget.warmUps())
        .max()
        .orElseThrow();
  }

  /** Returns the test and its containers, innermost first, without the engine. */
  private static List<ExtensionContext> lineage(ExtensionContext test) {
    List<ExtensionContext> lineage = new ArrayList<>();
    for (ExtensionContext each = test;
        each.getParent().isPresent();
        each = each.getParent().get()) {
      lineage.add(each);
    }
    return lineage;
  }

  private static String name(List<ExtensionContext> lineage) {
    List<String> parts = new ArrayList<>();
    lineage.forEach(each -> parts.add(0, each.getDisplayName()));
    return Checks.shorten(String.join(" > ", parts));
  }

  private static <T> @Nullable T nearest(
      List<ExtensionContext> lineage, Function<AnnotatedElement, Optional<T>> finder) {
    return lineage.stream()
        .flatMap(each -> each.getElement().flatMap(finder).stream())
        .findFirst()
        .orElse(null);
  }

  private static Optional<Budget> allocationBudget(AnnotatedElement element) {
    Optional<Budget> nothing =
        findAnnotation(element, AllocatesNothing.class)
            .map(found -> new Budget("@AllocatesNothing", 0, found.warmUps()));
    Optional<Budget> atMost =
        findAnnotation(element, AllocatesAtMost.class)
            .map(found -> Budget.of(found, found.value(), found.warmUps()));
    // A subclass's own budget replaces one that it inherits; otherwise the stricter holds.
    boolean replaced =
        element.getDeclaredAnnotation(AllocatesAtMost.class) != null
            && element instanceof Class<?>
            && element.getDeclaredAnnotation(AllocatesNothing.class) == null;
    return nothing.isEmpty() || replaced ? atMost : nothing;
  }

  private static Optional<Budget> peakBudget(AnnotatedElement element) {
    return findAnnotation(element, PeaksAtMost.class)
        .map(found -> Budget.of(found, found.value(), found.warmUps()));
  }

  private static Optional<Budget> keepingBudget(AnnotatedElement element) {
    return findAnnotation(element, KeepsAtMost.class)
        .map(found -> Budget.of(found, found.value(), found.warmUps()));
  }
}
