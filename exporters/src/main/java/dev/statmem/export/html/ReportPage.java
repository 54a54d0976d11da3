package dev.statmem.export.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Profile;
import dev.statmem.export.json.JsonWriter;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code page.html}: one file with the style, d3, our script and the profile's JSON. */
public final class ReportPage {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{([a-z0-9-]+)}}");

  /** Where a page comes from, which decides what it can offer. */
  public enum Source {
    FILE,
    LIVE,
    LIVE_WITH_HOLDERS
  }

  private ReportPage() {}

  /** Writes the page in UTF-8. The stream stays open. */
  public static void write(Profile profile, Source source, OutputStream stream) throws IOException {
    write(profile, source, Map.of(), stream);
  }

  /** Also tells the page what the profile can't. {@code report.js} lists the keys of the setup. */
  public static void write(
      Profile profile, Source source, Map<String, String> setup, OutputStream stream)
      throws IOException {
    String template = Sources.read("page.html");
    String d3 = "/*\n" + Sources.read("d3/LICENSE") + "*/\n" + Sources.read("d3/d3.min.js");
    String script = Sources.bundle("main.js");
    OutputStream out = new BufferedOutputStream(stream, 1 << 16);
    Matcher placeholder = PLACEHOLDER.matcher(template);
    int written = 0;
    while (placeholder.find()) {
      print(template.substring(written, placeholder.start()), out);
      written = placeholder.end();
      switch (placeholder.group(1)) {
        case "script-hashes" -> print(hashSource(d3) + " " + hashSource(script), out);
        case "style" -> print(Sources.read("page.css") + Sources.read("views.css"), out);
        case "data" -> JsonWriter.write(profile, new ScriptSafe(out));
        case "connect" -> print(source == Source.FILE ? "" : "connect-src 'self'; ", out);
        case "source" -> print(source.name(), out);
        case "setup" -> print(asQuery(setup), out);
        case "d3" -> print(d3, out);
        case "script" -> print(script, out);
        default ->
            throw new IllegalStateException("page.html has an unknown " + placeholder.group());
      }
    }
    print(template.substring(written), out);
    out.flush();
  }

  private static void print(String text, OutputStream out) throws IOException {
    out.write(text.getBytes(UTF_8));
  }

  /** Encodes as in a URL, which leaves nothing that could end an attribute. */
  private static String asQuery(Map<String, String> values) {
    StringJoiner query = new StringJoiner("&amp;");
    new TreeMap<>(values)
        .forEach((key, value) -> query.add(key + "=" + URLEncoder.encode(value, UTF_8)));
    return query.toString();
  }

  /** Returns the entry by which the page's security policy allows this script and no other. */
  private static String hashSource(String script) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime must have SHA-256.", e);
    }
  }

  /** Escapes each {@code <}, which JSON has only inside strings, so no name can end the element. */
  private static final class ScriptSafe extends FilterOutputStream {
    private static final byte[] ESCAPE = "\\u003c".getBytes(UTF_8);

    ScriptSafe(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      int start = offset;
      for (int i = offset; i < offset + length; i++) {
        if (bytes[i] == '<') {
          out.write(bytes, start, i - start);
          out.write(ESCAPE);
          start = i + 1;
        }
      }
      out.write(bytes, start, offset + length - start);
    }
  }
}
