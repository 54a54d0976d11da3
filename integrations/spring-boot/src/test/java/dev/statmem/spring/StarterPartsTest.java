package dev.statmem.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.statmem.SamplerOptions;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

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

  private static StatmemProperties bind(Map<String, String> properties) {
    return new Binder(new MapConfigurationPropertySource(properties))
        .bindOrCreate("statmem", StatmemProperties.class);
  }

  @Test
  void theMetadataAndTheGuideGiveTheRealDefaults() throws IOException {
    String guide = Files.readString(Path.of("../../docs/guides/spring-boot.md"));
    Map<String, String> defaults = new HashMap<>();
    try (InputStream in =
        Routes.class.getResourceAsStream("/META-INF/spring-configuration-metadata.json")) {
      for (JsonNode property : new ObjectMapper().readTree(in).get("properties")) {
        String name = property.get("name").asText();
        String row = "| `" + name + "` |";
        if (property.has("defaultValue")) {
          defaults.put(name, property.get("defaultValue").asText());
          row += " `" + defaults.get(name) + "` |";
        }
        assertTrue(guide.contains(row), row);
      }
    }
    assertEquals(bind(Map.of()), bind(defaults));
  }

  @Test
  void theDefaultsAreTheSamplers() throws ReflectiveOperationException {
    SamplerOptions expected = SamplerOptions.defaults();
    SamplerOptions bound = bind(Map.of()).options();
    for (Method getter : SamplerOptions.class.getDeclaredMethods()) {
      if (getter.getModifiers() == Modifier.PUBLIC && getter.getParameterCount() == 0) {
        assertEquals(getter.invoke(expected), getter.invoke(bound), getter.getName());
      }
    }
  }
}
