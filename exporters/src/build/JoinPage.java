import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A step of the build: puts the style, d3 and our script into the page's template. */
final class JoinPage {
  private static final Pattern IMPORT =
      Pattern.compile("^import \\{[^}]*} from '\\./([a-z-]+\\.js)';\n", Pattern.MULTILINE);
  private static final Pattern EXPORT = Pattern.compile("^export ", Pattern.MULTILINE);

  private JoinPage() {}

  /** Takes the folder of the page's sources, that of d3, and the file to write. */
  public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
    Path sources = Path.of(args[0]);
    Path library = Path.of(args[1]);
    Path template = Path.of(args[2]);
    String d3 = "/*\n" + read(library, "LICENSE") + "*/\n" + read(library, "d3.min.js");
    String script = bundle(sources, "main.js", new HashSet<>());
    Files.createDirectories(template.getParent());
    Files.writeString(
        template,
        read(sources, "page.html")
            .replace("{{script-hashes}}", hashSource(d3) + " " + hashSource(script))
            .replace("{{style}}", read(sources, "page.css") + read(sources, "views.css"))
            .replace("{{d3}}", d3)
            .replace("{{script}}", script));
  }

  /** Changes the ends of lines as a browser does before it hashes a script. */
  private static String read(Path folder, String name) throws IOException {
    return Files.readString(folder.resolve(name)).replace("\r\n", "\n");
  }

  /**
   * Joins a module and all that it imports into one script, each file after its imports. They then
   * share one scope, so top-level names must differ and imports can't be renamed.
   */
  private static String bundle(Path folder, String name, Set<String> seen) throws IOException {
    if (!seen.add(name)) {
      return "";
    }
    StringBuilder script = new StringBuilder();
    Matcher imports = IMPORT.matcher(read(folder, name));
    while (imports.find()) {
      script.append(bundle(folder, imports.group(1), seen));
    }
    return script + EXPORT.matcher(imports.replaceAll("")).replaceAll("");
  }

  /** Returns the entry by which the page's security policy allows this script and no other. */
  private static String hashSource(String script) throws NoSuchAlgorithmException {
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
    return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
  }
}
