package dev.statmem.ledger.log;

import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import dev.statmem.ledger.Age;
import dev.statmem.ledger.Dates;
import dev.statmem.ledger.LedgerState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the parts of a checkpoint. */
final class CheckpointDecoder {
  private final RecordInput in;
  private final ValueDecoder values;
  private final LedgerState.Totals totals;
  private final List<LedgerState.SavedSite> sites = new ArrayList<>();
  private final List<LedgerState.SavedSample> samples = new ArrayList<>();
  private final List<Point> points = new ArrayList<>();
  private final List<Span> spans = new ArrayList<>();
  private final Set<Long> siteIds = new HashSet<>();
  private final boolean hasSiteIds;
  private final AgeDecoder ages;
  private long leastSampleId;
  private Peak peak = Peak.NONE;
  private double peakBytes;
  private @Nullable Dates dates;

  // These speak of the next site, or of the next sample.
  private Tally nextPeak = Tally.ZERO;
  private Lifetimes nextLifetimes = Lifetimes.NONE;
  private @Nullable Age nextAge;

  /** Reads the checkpoint's first event. */
  CheckpointDecoder(RecordInput in, ValueDecoder values, int version) throws DamagedLogException {
    this.hasSiteIds = version >= 2;
    this.in = in;
    this.values = values;
    ages = new AgeDecoder(in, values);
    totals =
        new LedgerState.Totals(
            in.size(),
            in.size(),
            in.size(),
            in.size(),
            values.tally(),
            values.tally(),
            values.tally(),
            hasSiteIds ? in.atMost(LogFormat.MAX_SITE_ID) : 0);
  }

  void part(int tag) throws DamagedLogException {
    switch (tag) {
      case LogFormat.SAVED_FATES -> {
        nextPeak = values.tally();
        nextLifetimes = ages.lifetimes();
      }
      case LogFormat.SAVED_SITE -> {
        sites.add(site());
        nextPeak = Tally.ZERO;
        nextLifetimes = Lifetimes.NONE;
      }
      case LogFormat.SAVED_AGE -> nextAge = ages.age();
      case LogFormat.SAVED_SAMPLE -> {
        samples.add(sample());
        nextAge = null;
      }
      case LogFormat.SAVED_PEAK -> {
        peak = new Peak(Peak.Sight.WHOLE_COLLECTION, in.size(), false);
        peakBytes = in.real();
      }
      case LogFormat.DATES -> dates = ages.dates();
      case LogFormat.HEAP_USE -> values.readHeapUse();
      case LogFormat.HEAP_COUNT -> values.readHeapCount();
      case LogFormat.RESIDENT -> values.readResident();
      case LogFormat.RESIDENT_PARTS -> values.readResidentParts();
      case LogFormat.SAVED_POINT -> points.add(point());
      case LogFormat.SAVED_SPAN -> spans.add(span());
      default -> throw new DamagedLogException("a checkpoint holds an event with tag " + tag);
    }
  }

  /** Returns the state. Half a timeline would mislead, so one that is not whole has none. */
  LedgerState state(boolean whole) {
    TimelineData timeline = whole ? new TimelineData(points, spans) : TimelineData.EMPTY;
    return new LedgerState(totals, sites, samples, timeline, List.of(), peak, peakBytes, dates);
  }

  private LedgerState.SavedSite site() throws DamagedLogException {
    long id = hasSiteIds ? in.atMost(totals.sitesAdded() - 1) : sites.size();
    if (!sites.isEmpty() && id <= sites.get(sites.size() - 1).id()) {
      throw new DamagedLogException("site " + id + " is out of order");
    }
    siteIds.add(id);
    return new LedgerState.SavedSite(id, values.site(), values.usage(), nextPeak, nextLifetimes);
  }

  private long siteId() throws DamagedLogException {
    long id = in.number();
    if (!siteIds.contains(id)) {
      throw new DamagedLogException("there is no site " + id);
    }
    return id;
  }

  private LedgerState.SavedSample sample() throws DamagedLogException {
    long id = values.sampleId();
    if (id < leastSampleId || id >= totals.followed()) {
      throw new DamagedLogException("sample " + id + " is out of order");
    }
    leastSampleId = id + 1;
    return new LedgerState.SavedSample(
        siteId(), values.sample(id), in.flag(), in.size() - 1, nextAge);
  }

  private Point point() throws DamagedLogException {
    if (points.size() == TimelineData.MAX_POINTS) {
      throw new DamagedLogException("the timeline has too many points");
    }
    return new Point(
        /* number= */ in.size(),
        /* timeNanos= */ in.size(),
        /* marks= */ in.size(),
        values.label(),
        /* showsLiveness= */ in.flag(),
        /* bySite= */ in.flag(),
        /* live= */ values.tally(),
        /* allocated= */ values.tally(),
        /* highWaterBytes= */ in.real(),
        values.takeHeapUse(),
        values.takeResident());
  }

  private Span span() throws DamagedLogException {
    Span span =
        new Span(
            siteId(),
            in.index(points.size()),
            in.index(points.size()),
            in.integer(),
            in.real(),
            in.real());
    if (span.samples() == 0
        || span.firstPoint() > span.lastPoint()
        || (!spans.isEmpty() && span.siteId() < spans.get(spans.size() - 1).siteId())) {
      throw new DamagedLogException("a span is empty or out of order");
    }
    return span;
  }
}
