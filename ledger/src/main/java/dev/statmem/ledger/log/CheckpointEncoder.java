package dev.statmem.ledger.log;

import dev.statmem.Measurement;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.LedgerState;

/** Writes a ledger's state, which stands in for all the events that led to it. */
final class CheckpointEncoder {
  private final RecordBuffer out;
  private final ValueEncoder values;
  private final AgeEncoder ages;

  CheckpointEncoder(RecordBuffer out, ValueEncoder values) {
    this.out = out;
    this.values = values;
    ages = new AgeEncoder(out, values);
  }

  void write(LedgerState state) {
    out.begin(LogFormat.CHECKPOINT);
    out.number(state.totals().followed());
    out.number(state.totals().dead());
    out.number(state.totals().abandoned());
    out.number(state.totals().collections());
    values.tally(state.totals().allocated());
    values.tally(state.totals().survivorsAdded());
    values.tally(state.totals().survivorsRemoved());
    out.number(state.totals().sitesAdded());
    if (state.dates() != null) {
      ages.dates(state.dates());
    }
    for (LedgerState.SavedSite row : state.sites()) {
      if (row.peak().samples() + row.lifetimes().samples() > 0) {
        out.begin(LogFormat.SAVED_FATES);
        values.tally(row.peak());
        ages.lifetimes(row.lifetimes());
      }
      out.begin(LogFormat.SAVED_SITE);
      out.number(row.id());
      values.site(row.key());
      values.usage(row.usage());
    }
    for (LedgerState.SavedSample followed : state.samples()) {
      LiveSample sample = followed.sample();
      if (followed.age() != null) {
        out.begin(LogFormat.SAVED_AGE);
        ages.age(followed.age());
      }
      out.begin(LogFormat.SAVED_SAMPLE);
      values.sampleId(sample.id());
      values.sample(followed.siteId(), sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      out.flag(followed.survived());
      out.number(followed.firstPoint() + 1);
    }
    if (state.peak().isKnown()) {
      out.begin(LogFormat.SAVED_PEAK);
      out.number(state.peak().timeNanos());
      out.real(state.peakBytes());
    }
    timeline(state.timeline());
    out.begin(LogFormat.CHECKPOINT_END);
    for (Measurement measurement : state.measurements()) {
      out.begin(LogFormat.MEASURED);
      values.measurement(measurement);
    }
  }

  private void timeline(TimelineData timeline) {
    for (TimelineData.Point point : timeline.points()) {
      values.heapUse(point.heap());
      values.resident(point.resident());
      out.begin(LogFormat.SAVED_POINT);
      out.number(point.number());
      out.number(point.timeNanos());
      out.number(point.marks());
      values.label(point.label());
      out.flag(point.showsLiveness());
      out.flag(point.bySite());
      values.tally(point.live());
      values.tally(point.allocated());
      out.real(point.highWaterBytes());
    }
    for (TimelineData.Span span : timeline.spans()) {
      out.begin(LogFormat.SAVED_SPAN);
      out.number(span.siteId());
      out.number(span.firstPoint());
      out.number(span.lastPoint());
      out.number(span.samples());
      out.real(span.bytes());
      out.real(span.bytesVariance());
    }
  }
}
