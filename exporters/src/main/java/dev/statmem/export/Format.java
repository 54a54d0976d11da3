package dev.statmem.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.statmem.Profile;
import dev.statmem.export.collapsed.CollapsedStacks;
import dev.statmem.export.html.ReportPage;
import dev.statmem.export.jfr.JfrWriter;
import dev.statmem.export.json.JsonWriter;
import dev.statmem.export.pprof.PprofOptions;
import dev.statmem.export.pprof.PprofWriter;
import dev.statmem.export.text.TextOptions;
import dev.statmem.export.text.TextReport;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/** What a profile can be written as. Releases may add formats. */
public enum Format {
  /** A gzipped protocol buffer for {@code go tool pprof}: {@code .pb.gz} or {@code .pprof}. */
  PPROF,
  /** The whole profile, which {@link Profiles#read} takes back without loss: {@code .json}. */
  JSON,
  /** Allocated heap bytes by stack, for speedscope and flamegraph.pl: {@code .collapsed}. */
  COLLAPSED,
  /** A report for a terminal, in UTF-8: {@code .txt}. */
  TEXT,
  /** One interactive page that loads nothing from the network: {@code .html}. */
  HTML,

  /** Allocated and live heap bytes, for Mission Control and other JFR viewers: {@code .jfr}. */
  JFR,

  /** The text report in Markdown, as for the summary of a CI job: {@code .md}. */
  MARKDOWN;

  /**
   * Returns the format that a file's ending stands for, in upper or lower case.
   *
   * @throws IllegalArgumentException if no format has that ending
   * @throws NullPointerException if the file is null
   */
  public static Format of(Path file) {
    Objects.requireNonNull(file, "file is null; pass a path such as heap.pb.gz");
    String name = file.toString().toLowerCase(Locale.ROOT);
    for (Format format : values()) {
      if (Arrays.stream(format.endings()).anyMatch(name::endsWith)) {
        return format;
      }
    }
    String known =
        Arrays.stream(values())
            .flatMap(each -> Arrays.stream(each.endings()))
            .collect(joining(" "));
    throw new IllegalArgumentException(
        "Can't tell the format of " + file + "; end the name in one of: " + known);
  }

  void write(Profile profile, OutputStream out) throws IOException {
    switch (this) {
      case PPROF -> PprofWriter.write(profile, PprofOptions.forFile(profile), out);
      case JSON -> JsonWriter.write(profile, out);
      case COLLAPSED -> CollapsedStacks.write(profile, out);
      case JFR -> JfrWriter.write(profile, out);
      case TEXT, MARKDOWN -> {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        TextReport.of(profile, TextOptions.DEFAULTS).print(text, this == MARKDOWN);
        text.flush();
      }
      case HTML -> ReportPage.write(profile, ReportPage.Source.FILE, out);
    }
  }

  private String[] endings() {
    return switch (this) {
      case PPROF -> new String[] {".pb.gz", ".pprof"};
      case JSON -> new String[] {".json"};
      case COLLAPSED -> new String[] {".collapsed"};
      case TEXT -> new String[] {".txt"};
      case HTML -> new String[] {".html"};
      case JFR -> new String[] {".jfr"};
      case MARKDOWN -> new String[] {".md"};
    };
  }
}
