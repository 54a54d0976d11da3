package dev.statmem.export.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Profile;
import dev.statmem.export.json.JsonWriter;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes the report page. */
public final class ReportPage {
  private ReportPage() {}

  /** Writes the page in UTF-8. The stream stays open. */
  public static void write(Profile profile, OutputStream stream) throws IOException {
    OutputStream out = new BufferedOutputStream(stream, 1 << 16);
    out.write(
        "<!doctype html><script type=\"application/json\" id=\"report-data\">".getBytes(UTF_8));
    JsonWriter.write(profile, new ScriptSafe(out));
    out.write("</script>".getBytes(UTF_8));
    out.flush();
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
