package dev.statmem.tests.layout;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the layout that docs/architecture.md describes. */
class LayoutTest {
  private static final String ROOT = "dev.statmem";

  /** Each module's packages. One may import those before it in its own module. */
  private static final Map<String, List<String>> PACKAGES =
      Map.of(
          "api",
          List.of("internal.model", "internal.spi", "internal", ""),
          "ledger",
          below("ledger", "naming verdict compare . log"),
          "sampler",
          below(
              "sampler",
              "jvm engine shim engine.jvmti engine.bytecode holders intake.rate intake.region intake"
                  + " intake.resource follow host.gc host.jmx host.listen host.log host aggregate watch spi ."),
          "exporters",
          below("export", "common json pprof jfr collapsed text report html . spi http"),
          "agent",
          List.of("agent.weave", "agent.offheap", "agent.launch", "agent.attach", "agent", "cli"),
          "integrations/junit",
          List.of("junit"),
          "integrations/micrometer",
          List.of("micrometer"),
          "integrations/spring-boot",
          List.of("spring"),
          "integrations/jmh",
          List.of("jmh.profiler"));

  /** The other modules that each may import. */
  private static final Map<String, Set<String>> MODULES =
      Map.of(
          "api", Set.of(),
          "ledger", Set.of("api"),
          "sampler", Set.of("api", "ledger"),
          "exporters", Set.of("api", "ledger"),
          "agent", Set.of("api", "sampler", "exporters"),
          "integrations/junit", Set.of("api", "ledger", "exporters"),
          "integrations/micrometer", Set.of("api"),
          "integrations/spring-boot", Set.of("api", "exporters", "integrations/micrometer"),
          "integrations/jmh", Set.of("api", "exporters"));

  /** The raw records are made of these public values, which import nothing of ours. */
  private static final Set<String> PLAIN_VALUES = Set.of("Engine", "Estimate", "Frame", "Kind");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPaths(
              PACKAGES.keySet().stream()
                  .map(module -> Tools.root().resolve(module).resolve("target/classes"))
                  .toList());

  private static List<String> below(String parent, String names) {
    return Stream.of(names.split(" ", -1))
        .map(name -> name.equals(".") ? parent : parent + "." + name)
        .toList();
  }

  private static String packageOf(JavaClass type) {
    return type.getPackageName().substring(ROOT.length()).replaceFirst("^\\.", "");
  }

  private static String moduleOf(JavaClass type) {
    return PACKAGES.keySet().stream()
        .filter(module -> PACKAGES.get(module).contains(packageOf(type)))
        .findFirst()
        .orElseThrow(
            () -> new AssertionError(type.getPackageName() + " has no place in the layout"));
  }

  private static void assertNoImport(BiPredicate<JavaClass, JavaClass> forbidden) {
    Set<String> found = new TreeSet<>();
    int imports = 0;
    for (JavaClass from : CLASSES) {
      for (Dependency dependency : from.getDirectDependenciesFromSelf()) {
        JavaClass to = dependency.getTargetClass().getBaseComponentType();
        if (from.getPackageName().startsWith(ROOT) && to.getPackageName().startsWith(ROOT)) {
          imports++;
          if (forbidden.test(from, to)) {
            found.add(from.getName() + " -> " + to.getName());
          }
        }
      }
    }
    assertTrue(imports > 1000, imports + " dependencies were read");
    assertEquals(Set.of(), found);
  }

  @Test
  void modulesImportOneWay() {
    assertNoImport(
        (from, to) ->
            !moduleOf(from).equals(moduleOf(to))
                && !MODULES.get(moduleOf(from)).contains(moduleOf(to)));
  }

  /** The API and its spi name each other, as an interface and those who serve it must. */
  @Test
  void packagesImportOneWay() {
    assertNoImport(
        (from, to) -> {
          List<String> order = PACKAGES.get(moduleOf(from));
          boolean allowedBack =
              packageOf(to).isEmpty()
                  && (packageOf(from).equals("internal.spi")
                      || PLAIN_VALUES.contains(to.getSimpleName()));
          return order.indexOf(packageOf(to)) > order.indexOf(packageOf(from)) && !allowedBack;
        });
  }

  @Test
  void noFileLeadsBackToItselfThroughAnotherPackage() {
    Map<String, Set<String>> imports = new HashMap<>();
    for (JavaClass from : CLASSES) {
      for (Dependency dependency : from.getDirectDependenciesFromSelf()) {
        imports
            .computeIfAbsent(fileOf(from), unused -> new HashSet<>())
            .add(fileOf(dependency.getTargetClass().getBaseComponentType()));
      }
    }
    Set<String> found = new TreeSet<>();
    imports.forEach(
        (file, direct) -> {
          for (String other : direct) {
            if (!folderOf(other).equals(folderOf(file)) && reached(other, imports).contains(file)) {
              found.add(file + " -> " + other);
            }
          }
        });
    assertTrue(imports.size() > 200, imports.size() + " files were read");
    assertEquals(Set.of(), found);
  }

  private static String fileOf(JavaClass type) {
    int nested = type.getName().indexOf('$');
    return nested < 0 ? type.getName() : type.getName().substring(0, nested);
  }

  private static String folderOf(String file) {
    return file.substring(0, file.lastIndexOf('.') + 1);
  }

  private static Set<String> reached(String file, Map<String, Set<String>> imports) {
    Set<String> seen = new HashSet<>();
    Deque<String> open = new ArrayDeque<>(List.of(file));
    while (!open.isEmpty()) {
      imports.getOrDefault(open.remove(), Set.of()).stream().filter(seen::add).forEach(open::add);
    }
    return seen;
  }

  @Test
  void theAgentUsesOnlyExportedAndSpiPackages() {
    Set<String> exported = Set.of("", "export", "export.http");
    assertNoImport(
        (from, to) ->
            moduleOf(from).equals("agent")
                && !moduleOf(to).equals("agent")
                && !exported.contains(packageOf(to))
                && !packageOf(to).endsWith(".spi"));
  }

  @Test
  void theLedgerHasNoThreadClockOrJvm() {
    noClasses()
        .that()
        .resideInAPackage("dev.statmem.ledger..")
        .should()
        .dependOnClassesThat(
            describe(
                "belong to threads, clocks or the JVM",
                type ->
                    type.getName()
                        .matches(
                            "java\\.lang\\.(Thread|System|Runtime|ref\\..*|management\\..*)|java\\.(time\\.Clock|util\\.concurrent\\..*)")))
        .orShould()
        .callMethodWhere(
            describe(
                "reads the time",
                call ->
                    call.getName().equals("now")
                        && call.getTargetOwner().getPackageName().equals("java.time")))
        .check(CLASSES);
  }

  @Test
  void theAggregatorCallsNoSynchronizedMethodOfOurs() {
    Set<String> onTheCallersThread = Set.of("start", "search");
    noClasses()
        .that()
        .resideInAPackage("dev.statmem.sampler.aggregate")
        .should()
        .callMethodWhere(
            describe(
                "is synchronized",
                call ->
                    call.getTargetOwner().getPackageName().startsWith(ROOT)
                        && !onTheCallersThread.contains(call.getOrigin().getName())
                        && call.getTarget().resolveMember().stream()
                            .anyMatch(
                                method ->
                                    method.getModifiers().contains(JavaModifier.SYNCHRONIZED))))
        .check(CLASSES);
  }

  @Test
  void noTwoTypesShareAName() throws IOException {
    Set<String> names = new HashSet<>();
    for (String module :
        Stream.concat(PACKAGES.keySet().stream(), Stream.of("examples", "jmh", "jcstress"))
            .toList()) {
      try (Stream<Path> files = Files.walk(Tools.root().resolve(module).resolve("src/main/java"))) {
        assertEquals(
            List.of(),
            files
                .map(file -> file.getFileName().toString())
                .filter(name -> name.matches("[A-Z]\\w*\\.java") && !names.add(name))
                .toList());
      }
    }
    assertTrue(names.size() > 200, names.size() + " types were found");
  }
}
