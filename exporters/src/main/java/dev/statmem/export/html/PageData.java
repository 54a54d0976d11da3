package dev.statmem.export.html;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** The JSON profile inside a report page. It has no {@code <}, so the first one ends it. */
public final class PageData extends FilterInputStream {
  private static final byte[] START = "id=\"report-data\">".getBytes(StandardCharsets.US_ASCII);

  /** The page's style and markup take a fortieth of this. */
  private static final int MAX_BYTES_BEFORE = 1 << 20;

  private boolean ended;

  private PageData(InputStream page) {
    super(page);
  }

  /** Returns whether a file's first bytes are markup. */
  public static boolean isPage(byte[] head) {
    return new String(head, StandardCharsets.UTF_8).matches("(?s)\\ufeff?\\s*<.*");
  }

  /** Skips to the profile. A failure's message is a clause about "it". */
  public static InputStream of(InputStream page) throws IOException {
    InputStream in = new BufferedInputStream(page);
    int matched = 0;
    for (int left = MAX_BYTES_BEFORE; matched < START.length; left--) {
      int next = left > 0 ? in.read() : -1;
      if (next < 0) {
        throw new IOException(
            "it is HTML or XML, but not a whole report page: it has no element report-data");
      }
      matched = next == START[matched] ? matched + 1 : next == START[0] ? 1 : 0;
    }
    return new PageData(in);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = ended ? -1 : in.read(bytes, offset, length);
    for (int i = 0; i < count; i++) {
      if (bytes[offset + i] == '<') {
        ended = true;
        return i == 0 ? -1 : i;
      }
    }
    return count;
  }
}
