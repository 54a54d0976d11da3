package dev.statmem.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** What needs no running service. .ci/outside/spring has the rest. */
class StarterPartsTest {
  @Test
  void theMostSpecificPatternNamesARequestAndOthersAreLearnt() {
    Routes routes = new Routes();
    routes.add("GET", List.of("/items/**", "/items/{id}", "/items/new", "/bad/**/x/**"));
    assertEquals("GET /items/new", routes.nameOf("GET", "/items/new"));
    assertEquals("GET /items/{id}", routes.nameOf("GET", "/items/7;v=1"));
    assertEquals("GET /items/**", routes.nameOf("GET", "/items/7/8"));
    routes.correct(Routes.UNMATCHED, "POST", "/**");
    routes.correct(Routes.UNMATCHED, "BREW", "/items/{id}");
    assertEquals(Routes.UNMATCHED, routes.nameOf("POST", "/items/7"));
    assertEquals(Routes.UNMATCHED, routes.nameOf("BREW", "/items/7"));
    routes.correct("GET /items/**", "GET", "/items/{id}/{part}");
    assertEquals("GET /items/{id}/{part}", routes.nameOf("GET", "/items/7/8"));
  }

  @Test
  void everyPropertyHasMetadata() throws IOException {
    List<String> declared =
        Arrays.stream(StatmemProperties.class.getRecordComponents())
            .map(
                part ->
                    "statmem." + part.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
            .toList();
    try (InputStream in =
        Routes.class.getResourceAsStream("/META-INF/spring-configuration-metadata.json")) {
      assertEquals(declared, new ObjectMapper().readTree(in).findValuesAsText("name"));
    }
  }
}
