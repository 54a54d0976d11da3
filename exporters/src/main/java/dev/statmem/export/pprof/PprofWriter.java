package dev.statmem.export.pprof;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.common.CarriedRounding;
import dev.statmem.export.common.Index;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.naming.OffHeap;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Streams a profile as pprof: one sample for each site, with the allocated type as its leaf. */
public final class PprofWriter {
  private static final int CHUNK_BYTES = 1 << 16;

  private record Column(SampleType type, CarriedRounding rounding) {}

  private final PprofOptions options;
  private final OutputStream out;
  private final Index<String> strings = new Index<>();
  private final Locations locations;
  private final Message message = new Message();
  private final Message sample = new Message();
  private final Message part = new Message();

  private PprofWriter(PprofOptions options, OutputStream out) {
    this.options = options;
    this.out = out;
    strings.of(""); // The format wants the empty string first.
    locations = new Locations(strings);
  }

  /** Writes the profile, gzipped. The stream stays open. */
  public static void write(Profile profile, PprofOptions options, OutputStream out)
      throws IOException {
    try (FastGzip gzip = new FastGzip(out)) {
      new PprofWriter(options, gzip).writeProfile(profile);
      gzip.finish();
    }
  }

  private void writeProfile(Profile profile) throws IOException {
    List<Column> columns =
        Arrays.stream(SampleType.values())
            .filter(type -> type.isGos() || profile.rows().stream().anyMatch(type::counts))
            .map(type -> new Column(type, new CarriedRounding()))
            .toList();
    addHeader(profile, columns);
    for (Site site : profile.rows()) {
      addSample(site, columns);
      drainIfFull(message);
      drainIfFull(locations.tables());
    }
    locations.tables().drainTo(out);
    for (String string : strings.values()) {
      drainIfFull(message.string(Fields.PROFILE_STRING_TABLE, string));
    }
    message.drainTo(out);
  }

  private void addHeader(Profile profile, List<Column> columns) {
    for (Column column : columns) {
      addValueType(Fields.PROFILE_SAMPLE_TYPE, column.type.label(), column.type.unit());
    }
    addValueType(Fields.PROFILE_PERIOD_TYPE, "space", "bytes");
    Instant time = profile.time();
    message
        .number(Fields.PROFILE_PERIOD, Math.max(1, profile.health().intervalBytes()))
        .number(
            Fields.PROFILE_TIME_NANOS,
            TimeUnit.SECONDS.toNanos(time.getEpochSecond()) + time.getNano())
        .number(Fields.PROFILE_DURATION_NANOS, options.durationNanos())
        .number(Fields.PROFILE_DEFAULT_SAMPLE_TYPE, strings.of(options.defaultType().label()))
        // After a "#", pprof shows a comment under -comments only, and not above every report.
        .number(
            Fields.PROFILE_COMMENT,
            strings.of("# Statmem: " + Names.printable(profile.health().toString())));
  }

  private void addValueType(int field, String type, String unit) {
    part.number(Fields.VALUE_TYPE_TYPE, strings.of(type))
        .number(Fields.VALUE_TYPE_UNIT, strings.of(unit));
    message.take(field, part);
  }

  private void addSample(Site site, List<Column> columns) {
    SiteKey key = site.key();
    String kind = key.resourceKind();
    part.varint(locations.idOf(kind == null ? key.type() : key.type() + OffHeap.aside(key)));
    for (int id : locations.idsOf(key.stack())) {
      part.varint(id);
    }
    String root = key.missingRoot();
    if (root != null) {
      part.varint(locations.idOf(root));
    }
    sample.take(Fields.SAMPLE_LOCATION_ID, part);

    for (Column column : columns) {
      double value = column.type.valueOf(site);
      part.varint(options.scraped() ? Math.round(value) : column.rounding.next(value));
    }
    sample.take(Fields.SAMPLE_VALUE, part);

    List<String> regions = key.regions();
    for (int i = 0; i < regions.size(); i++) {
      // A region that is open twice would count twice under -tags.
      if (regions.indexOf(regions.get(i)) == i) {
        addLabel("region", regions.get(i));
      }
    }
    if (!regions.isEmpty()) {
      // Parca and Pyroscope keep one value of a key, and a cloud's own region displaces ours.
      addLabel("statmem_region", String.join(" > ", regions));
    }
    if (kind != null) {
      addLabel("resource", kind);
    }
    message.take(Fields.PROFILE_SAMPLE, sample);
  }

  private void addLabel(String key, String value) {
    part.number(Fields.LABEL_KEY, strings.of(key)).number(Fields.LABEL_STR, strings.of(value));
    sample.take(Fields.SAMPLE_LABEL, part);
  }

  private void drainIfFull(Message fields) throws IOException {
    if (fields.size() >= CHUNK_BYTES) {
      fields.drainTo(out);
    }
  }

  /** Compresses at the fastest level, and frees its native memory without closing the stream. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, CHUNK_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }

    @Override
    public void close() {
      def.end();
    }
  }
}
