package dev.statmem.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Profile;
import dev.statmem.export.collapsed.CollapsedStacks;
import dev.statmem.export.common.AtomicFile;
import dev.statmem.export.common.FileErrors;
import dev.statmem.export.html.ReportPage;
import dev.statmem.export.jfr.JfrWriter;
import dev.statmem.export.json.JsonReader;
import dev.statmem.export.json.JsonWriter;
import dev.statmem.export.pprof.PprofOptions;
import dev.statmem.export.pprof.PprofWriter;
import dev.statmem.export.text.Sheet;
import dev.statmem.export.text.TextOptions;
import dev.statmem.export.text.TextReport;
import dev.statmem.internal.spi.Release;
import dev.statmem.ledger.log.LogReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PushbackInputStream;
import java.io.Writer;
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
    switch (format) {
      case PPROF -> PprofWriter.write(profile, PprofOptions.forFile(profile), out);
      case JSON -> JsonWriter.write(profile, out);
      case COLLAPSED -> CollapsedStacks.write(profile, out);
      case JFR -> JfrWriter.write(profile, out);
      case TEXT, MARKDOWN -> {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        TextReport.write(profile, TextOptions.DEFAULTS, new Sheet(text, format == Format.MARKDOWN));
        text.flush();
      }
      case HTML -> ReportPage.write(profile, ReportPage.Source.FILE, out);
    }
    out.flush();
  }

  /**
   * Reads a JSON profile or replays an event log. The content tells which it is, not the name.
   *
   * @throws IOException if the file is unreadable, damaged, of another kind or of a newer version;
   *     the message names the path and the cause
   * @throws NullPointerException if the file is null
   * @throws IllegalStateException if the Statmem jars are of different releases
   */
  public static Profile read(Path file) throws IOException {
    Objects.requireNonNull(file, "file is null; pass the path of a .json or .smlog file");
    requireSameRelease();
    try (PushbackInputStream in = new PushbackInputStream(Files.newInputStream(file), HEAD_BYTES)) {
      byte[] head = in.readNBytes(HEAD_BYTES);
      if (!LogReader.isLog(head)) {
        in.unread(head);
        return JsonReader.read(in);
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
