package dev.statmem.sampler.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.sampler.holders.Link.Role;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FoldedPathTest {
  @ParameterizedTest
  @CsvSource({
    "FRAMEWORK:a FRAMEWORK:b PROGRAM:p, root a b p",
    "FRAMEWORK:a COLLECTION:Map FRAMEWORK:b FRAMEWORK:c FRAMEWORK:d COLLECTION:List PART:e FRAMEWORK:f,"
        + " root (framework) d List f",
    "FRAMEWORK:a FRAMEWORK:b PROGRAM:p FRAMEWORK:c, root a b p c",
    "FRAMEWORK:a JDK:j FRAMEWORK:b BEANS:beans COLLECTION:Map PART:e PROGRAM:p COLLECTION:Map,"
        + " root (Spring beans) p Map",
  })
  void foldsAContainersOwnFields(String links, String expected) {
    FoldedPath path = FoldedPath.EMPTY.then(Link.root("root"));
    for (String link : links.split(" ", -1)) {
      String[] parts = link.split(":", -1);
      path = path.then(new Link(Role.valueOf(parts[0]), parts[1], ""));
    }
    assertEquals(expected, String.join(" ", path.texts()));
  }
}
