package dev.statmem.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** What needs no running service. .ci/outside/spring has more. */
class StarterPartsTest {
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
