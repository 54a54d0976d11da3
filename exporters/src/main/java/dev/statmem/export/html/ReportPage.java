package dev.statmem.export.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Profile;
import dev.statmem.export.json.JsonWriter;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts a profile's JSON into {@code page.html}, which has had its style and scripts since the
 * build.
 */
public final class ReportPage {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{\\{(data|story|connect|source|setup)}}");

  /** Where a page comes from, which decides what it can offer. */
  public enum Source {
    FILE,
    LIVE,
    LIVE_WITH_HOLDERS
  }

  private ReportPage() {}

  /** Writes the page in UTF-8. The stream stays open. */
  public static void write(Profile profile, Source source, OutputStream stream) throws IOException {
    write(profile, Story.of(profile), source, Map.of(), stream);
  }

  /** Also tells the page what the profile can't. {@code report.js} lists the keys of the setup. */
  static void write(
      Profile profile, Story story, Source source, Map<String, String> setup, OutputStream stream)
      throws IOException {
    String template = template();
    OutputStream out = new BufferedOutputStream(stream, 1 << 16);
    Matcher placeholder = PLACEHOLDER.matcher(template);
    int written = 0;
    while (placeholder.find()) {
      print(template.substring(written, placeholder.start()), out);
      written = placeholder.end();
      switch (placeholder.group(1)) {
        case "data" -> JsonWriter.write(profile, new ScriptSafe(out));
        case "story" -> story.write(new ScriptSafe(out));
        case "connect" -> print(source == Source.FILE ? "" : "connect-src 'self'; ", out);
        case "source" -> print(source.name(), out);
        default -> print(asQuery(setup), out);
      }
    }
    print(template.substring(written), out);
    out.flush();
  }

  private static String template() throws IOException {
    try (InputStream in = ReportPage.class.getResourceAsStream("page.html")) {
      if (in == null) {
        throw new IOException("statmem-exporters lacks the resource page.html; was it minimised?");
      }
      return new String(in.readAllBytes(), UTF_8);
    }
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
