package dev.statmem.jmh.common;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.examples.workloads.Mix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** What any profiler says was allocated, by the name of the allocating method. */
public final class SiteTotals {
  public static final String JFR_EVENT = "jdk.ObjectAllocationSample";

  private record Sum(double bytes, double variance, long samples) {
    static final Sum ZERO = new Sum(0, 0, 0);

    Sum plus(Sum other) {
      return new Sum(bytes + other.bytes, variance + other.variance, samples + other.samples);
    }

    /** A site with no sample has no variance to go by, so its margin is unknown. */
    Figure errorAgainst(long trueBytes) {
      double margin = samples == 0 ? Double.NaN : Figure.NORMAL_95 * Math.sqrt(variance);
      return new Figure(bytes / trueBytes - 1, margin / trueBytes);
    }
  }

  private final Map<String, Sum> byMethod = new HashMap<>();

  public static SiteTotals of(Profile profile) {
    SiteTotals totals = new SiteTotals();
    for (Site site : profile.sites()) {
      Estimate bytes = site.usage().allocatedBytes();
      String method = site.stack().isEmpty() ? "" : site.stack().get(0).methodName();
      totals.add(method, bytes.value(), Math.pow(bytes.standardError(), 2), bytes.sampleCount());
    }
    return totals;
  }

  /** Stops and closes a recording, and sums its allocation samples. */
  public static SiteTotals of(Recording recording) throws IOException {
    SiteTotals totals = new SiteTotals();
    Path file = Files.createTempFile("statmem-benchmark", ".jfr");
    try (recording) {
      recording.stop();
      recording.dump(file);
      try (RecordingFile events = new RecordingFile(file)) {
        while (events.hasMoreEvents()) {
          totals.add(events.readEvent());
        }
      }
    } finally {
      Files.delete(file);
    }
    return totals;
  }

  private void add(RecordedEvent event) {
    if (event.getEventType().getName().equals(JFR_EVENT)) {
      RecordedStackTrace stack = event.getStackTrace();
      boolean named = stack != null && !stack.getFrames().isEmpty();
      double bytes = (double) event.getLong("weight");
      add(named ? stack.getFrames().get(0).getMethod().getName() : "", bytes, bytes * bytes, 1);
    }
  }

  public void add(String method, double bytes, double variance, long samples) {
    byMethod.merge(method, new Sum(bytes, variance, samples), Sum::plus);
  }

  public long samples() {
    return total().samples;
  }

  /** Returns the relative error of the sum over all sites. */
  public Figure totalError(long trueBytes) {
    return total().errorAgainst(trueBytes);
  }

  /** Returns the relative error of the site that is furthest off, among those named as in a Mix. */
  public Figure worstSiteError(long[] trueBytes) {
    Figure worst = new Figure(0, 0);
    for (int site = 0; site < trueBytes.length; site++) {
      Figure error = siteError(site, trueBytes[site]);
      if (Math.abs(error.value()) >= Math.abs(worst.value())) {
        worst = error;
      }
    }
    return worst;
  }

  public Figure siteError(int site, long trueBytes) {
    return site(site).errorAgainst(trueBytes);
  }

  public long siteSamples(int site) {
    return site(site).samples;
  }

  private Sum site(int site) {
    return byMethod.getOrDefault(Mix.methodOf(site), Sum.ZERO);
  }

  private Sum total() {
    return byMethod.values().stream().reduce(Sum.ZERO, Sum::plus);
  }
}
