package dev.statmem.junit;

import dev.statmem.Frame;
import dev.statmem.Site;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Knows what the JVM allocates once, to load, link and initialise code. Whichever test comes first
 * would pay for it, so none does. In doubt, an allocation is the test's.
 */
final class FirstUse {
  private static final String STRING = "java.lang.String";
  private static final String BYTES = "byte[]";
  private static final long MAX_EMPTY_ARRAY_BYTES = 24;

  /** Types that only linking makes. The last relinks a method handle that has run often. */
  private static final Set<String> JVM_TYPES =
      Set.of(
          "java.lang.Class",
          "java.lang.invoke.ResolvedMethodName",
          "java.lang.invoke.MethodHandleImpl$CountingWrapper$1");

  /** Types of the tables of constants and of the arguments for linking. */
  private static final Set<String> LINKING_TYPES =
      Set.of("java.lang.Object[]", "java.lang.Class[]", "java.lang.invoke.MemberName");

  /** The classes by which the JVM calls into Java to link, and those that generate accessors. */
  private static final Set<String> LINKERS =
      Set.of(
          "java.lang.invoke.MethodHandleNatives",
          "jdk.internal.reflect.MethodAccessorGenerator",
          "sun.instrument.InstrumentationImpl");

  private static final Set<String> LINKING_METHODS =
      Set.of(
          "java.lang.ClassLoader.loadClass",
          "java.lang.ClassLoader.findNative",
          "java.lang.ClassLoader.checkPackageAccess",
          "java.lang.invoke.DirectMethodHandle.ensureInitialized",
          "java.lang.invoke.MethodHandle.customize",
          "java.lang.invoke.MethodHandle.updateForm",
          "java.lang.invoke.VarForm.resolveMemberName");

  private final Map<SiteKey, Long> counts = new HashMap<>();
  private final SourceLines lines;

  private FirstUse(List<Site> sites, @Nullable ClassLoader loader) {
    sites.forEach(site -> counts.merge(site.key(), site.usage().allocated().samples(), Long::sum));
    lines = new SourceLines(loader);
  }

  static List<Site> without(List<Site> sites, @Nullable ClassLoader loader) {
    FirstUse firstUse = new FirstUse(sites, loader);
    return sites.stream().filter(site -> !firstUse.explains(site)).toList();
  }

  private boolean explains(Site site) {
    SiteKey key = site.key();
    if (key.resourceKind() != null || key.stack().isEmpty()) {
      return false;
    }
    if (JVM_TYPES.contains(key.type()) || key.stack().stream().anyMatch(FirstUse::isLinking)) {
      return true;
    }
    // Without Java frames of its own, the JVM's work shows at the line that set it off.
    return looksLikeTheJvms(site) && !lines.mayAllocate(key.stack().get(0), key.type());
  }

  private boolean looksLikeTheJvms(Site site) {
    SiteKey key = site.key();
    Tally allocated = site.usage().allocated().added();
    return switch (key.type()) {
      // A literal is a string and its bytes. String::new, whose frame is hidden, makes no pair.
      case STRING, BYTES -> count(key, STRING) == count(key, BYTES);
      // A class's lock for its initialisation.
      case "int[]" -> allocated.bytes() <= MAX_EMPTY_ARRAY_BYTES * allocated.objects();
      default -> LINKING_TYPES.contains(key.type());
    };
  }

  private long count(SiteKey key, String type) {
    return counts.getOrDefault(
        new SiteKey(key.stack(), key.truncated(), type, key.regions(), null), 0L);
  }

  private static boolean isLinking(Frame frame) {
    return frame.methodName().equals("<clinit>")
        || LINKERS.contains(frame.className())
        || (frame.className().startsWith("java.lang.")
            && LINKING_METHODS.contains(frame.className() + "." + frame.methodName()));
  }
}
