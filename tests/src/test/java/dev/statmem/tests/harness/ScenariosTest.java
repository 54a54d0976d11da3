package dev.statmem.tests.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScenariosTest {
  /**
   * A scenario that loses its {@code public}, or the test that names it, would just stop running.
   */
  @Test
  void everyScenarioIsRunBySomeTest() throws IOException {
    StringBuilder tests = new StringBuilder();
    try (Stream<Path> files = Files.walk(Tools.root().resolve("tests/src/test/java"))) {
      for (Path file : files.filter(path -> path.toString().endsWith("Test.java")).toList()) {
        tests.append(Files.readString(file));
      }
    }
    List<String> idle = new ArrayList<>();
    int scenarios = 0;
    for (JavaClass type : new ClassFileImporter().importPackages("dev.statmem.tests")) {
      if (!type.getSimpleName().matches("\\w+(Scenarios|Contract)")) {
        continue;
      }
      String name = type.getSimpleName() + "\\.class";
      boolean runWhole =
          Pattern.compile("scenarios\\(\\s*" + name + "\\)|allScenarios\\([\\w\\s.,]*\\b" + name)
              .matcher(tests)
              .find();
      for (JavaMethod method : type.getMethods()) {
        if (method.getModifiers().contains(JavaModifier.STATIC)
            && method.getParameters().isEmpty()
            && method.getRawReturnType().isEquivalentTo(void.class)
            && method.getAccessesToSelf().isEmpty()
            && !method.getName().contains("$")) {
          scenarios++;
          if (!(runWhole && method.getModifiers().contains(JavaModifier.PUBLIC))
              && tests.indexOf('"' + method.getName() + '"') < 0
              && tests.indexOf(", " + method.getName() + '"') < 0) {
            idle.add(method.getFullName());
          }
        }
      }
    }
    assertTrue(scenarios > 100, scenarios + " scenarios were found");
    assertEquals(List.of(), idle);
  }
}
