package dev.statmem.tests.layout;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.harness.Tools;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the README and the docs to the code and to each other. */
class ManualTest {
  private static final Pattern SNIPPET = Pattern.compile("(?s)```java\\n(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\((?!https://)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
  private static final int MAX_USER_WORDS = 14_000;
  private static final int MAX_INTERNAL_WORDS = 5_000;

  /** What a snippet of statements may take for granted. */
  private static final String SURROUNDINGS =
      """
      import com.sun.net.httpserver.HttpServer;
      import dev.statmem.*;
      import dev.statmem.export.*;
      import dev.statmem.export.http.*;
      import dev.statmem.micrometer.StatmemMetrics;
      import java.net.InetSocketAddress;
      import java.nio.file.Path;
      import java.time.*;
      import java.util.List;
      import java.util.concurrent.*;

      abstract class %s {
        Sampler sampler;
        Profile profile;
        io.micrometer.core.instrument.MeterRegistry registry;

        abstract void checkOut();

        void run() throws Exception {
      %s}}
      """;

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(Tools.root().resolve("docs"))) {
      return Stream.concat(Stream.of("README.md", "CHANGELOG.md").map(Tools.root()::resolve), docs)
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?s)```.*?```", "");
  }

  @Test
  void theJavaSnippetsCompile(@TempDir Path folder) throws IOException {
    List<String> sources = new ArrayList<>();
    for (Path page : pages()) {
      for (String snippet : found(SNIPPET, Files.readString(page))) {
        String name = page.getFileName().toString().replaceAll("\\W", "_") + sources.size();
        String source =
            snippet.startsWith("import ") ? snippet : SURROUNDINGS.formatted(name, snippet);
        sources.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
      }
    }
    assertTrue(sources.size() > 15, sources.size() + " snippets were found");
    List<String> words = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    words.addAll(List.of("-cp", System.getProperty("java.class.path")));
    words.addAll(sources);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, words.toArray(String[]::new));
    assertEquals(0, status, errors.toString(StandardCharsets.UTF_8));
  }

  @Test
  void everyLinkLeadsSomewhereAndEveryPageIsLinked() throws IOException {
    List<String> broken = new ArrayList<>();
    List<Path> unlinked = new ArrayList<>(pages());
    for (Path page : pages()) {
      for (String link : found(LINK, prose(page))) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
        unlinked.remove(target);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page.getFileName() + ": " + link);
        }
      }
    }
    assertEquals(List.of(), broken);
    assertEquals(List.of(Tools.root().resolve("README.md")), unlinked);
  }

  /** As GitHub makes them of the headings. */
  private static List<String> anchors(Path page) throws IOException {
    return found(HEADING, prose(page)).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Test
  void theManualStaysShort() throws IOException {
    int userWords = 0;
    int internalWords = 0;
    for (Path page : pages()) {
      int words = Files.readString(page).strip().split("\\s+", -1).length;
      if (page.getParent().endsWith("internals") || page.endsWith("architecture.md")) {
        internalWords += words;
      } else if (!page.endsWith("CHANGELOG.md")) {
        userWords += words;
      }
    }
    assertTrue(userWords > 0 && userWords <= MAX_USER_WORDS, userWords + " words for users");
    assertTrue(internalWords <= MAX_INTERNAL_WORDS, internalWords + " words of internals");
  }
}
