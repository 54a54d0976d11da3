package dev.statmem.export.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the page's source files from the jar. */
final class Sources {
  private static final Pattern IMPORT =
      Pattern.compile("^import \\{[^}]*} from '\\./([a-z-]+\\.js)';\n", Pattern.MULTILINE);
  private static final Pattern EXPORT = Pattern.compile("^export ", Pattern.MULTILINE);

  private Sources() {}

  static String read(String name) throws IOException {
    try (InputStream in = Sources.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IOException(
            "statmem-exporters lacks the resource " + name + "; was it minimised?");
      }
      // A browser hashes a script after it has done the same.
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    }
  }

  /**
   * Joins a module and all that it imports into one script, each file after its imports. They then
   * share one scope, so top-level names must differ and imports can't be renamed.
   */
  static String bundle(String entry) throws IOException {
    StringBuilder script = new StringBuilder();
    append(entry, new HashSet<>(), script);
    return script.toString();
  }

  private static void append(String name, Set<String> seen, StringBuilder script)
      throws IOException {
    if (!seen.add(name)) {
      return;
    }
    Matcher imports = IMPORT.matcher(read(name));
    while (imports.find()) {
      append(imports.group(1), seen, script);
    }
    script.append(EXPORT.matcher(imports.replaceAll("")).replaceAll(""));
  }
}
