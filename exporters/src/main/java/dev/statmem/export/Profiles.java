package dev.statmem.export;

import dev.statmem.Profile;
import dev.statmem.export.common.AtomicFile;
import dev.statmem.export.common.FileErrors;
import dev.statmem.export.html.PageData;
import dev.statmem.export.json.JsonReader;
import dev.statmem.internal.spi.Release;
import dev.statmem.ledger.log.LogReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Writes profiles and reads them back. Any thread may call these, with or without a sampler. */
public final class Profiles {
  private static final int HEAD_BYTES = 16;

  private Profiles() {}

  /**
   * Writes a profile in the format that the file's ending names; see {@link Format}. The write is
   * atomic: a failure leaves an earlier file whole. The folder must exist.
   *
   * @throws IllegalArgumentException if no format has that ending
   * @throws IOException if the file can't be written; the message names the path
   * @throws NullPointerException if an argument is null
   * @throws IllegalStateException if the Statmem jars are of different releases
   */
  public static void write(Profile profile, Path file) throws IOException {
    requireProfile(profile);
    Format format = Format.of(file);
    AtomicFile.write(file, out -> write(profile, format, out));
  }

  /**
   * Writes a profile to a stream, which is flushed and stays open.
   *
   * @throws IOException if the stream fails
   * @throws NullPointerException if an argument is null
   * @throws IllegalStateException if the Statmem jars are of different releases
   */
  public static void write(Profile profile, Format format, OutputStream out) throws IOException {
    requireProfile(profile);
    Objects.requireNonNull(format, "format is null; pass one such as Format.PPROF");
    Objects.requireNonNull(out, "out is null; pass the stream to write to");
    requireSameRelease();
    format.write(profile, out);
    out.flush();
  }

  /**
   * Reads a JSON profile or a report page, or replays an event log. The content tells which it is,
   * not the name.
   *
   * @throws IOException if the file is unreadable, damaged, of another kind or of a newer version;
   *     the message names the path and the cause
   * @throws NullPointerException if the file is null
   * @throws IllegalStateException if the Statmem jars are of different releases
   */
  public static Profile read(Path file) throws IOException {
    Objects.requireNonNull(file, "file is null; pass the path of a .json, .html or .smlog file");
    requireSameRelease();
    try (PushbackInputStream in = new PushbackInputStream(Files.newInputStream(file), HEAD_BYTES)) {
      byte[] head = in.readNBytes(HEAD_BYTES);
      if (!LogReader.isLog(head)) {
        in.unread(head);
        return JsonReader.read(PageData.isPage(head) ? PageData.of(in) : in);
      }
    } catch (IOException e) {
      throw FileErrors.reading(file, e);
    }
    return LogReader.read(file);
  }

  private static void requireProfile(Profile profile) {
    Objects.requireNonNull(profile, "profile is null; pass a snapshot");
  }

  private static void requireSameRelease() {
    Release.require("statmem-exporters", Release.VERSION);
  }
}
