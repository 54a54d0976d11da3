package dev.statmem.export.pprof;

import dev.statmem.Profile;

/**
 * What differs between a pprof file and the answer to a scrape.
 *
 * @param defaultType the sample type that viewers open on
 * @param durationNanos 0 for totals since the start; Parca takes anything else to mean a delta
 * @param scraped whether a scraper subtracts each row from the next answer's. Then rows are rounded
 *     one by one, so that none ever shrinks. Otherwise they are rounded to add up to the total.
 */
public record PprofOptions(SampleType defaultType, long durationNanos, boolean scraped) {
  /**
   * Returns the options of a file: it opens on allocated bytes or on the peak's, and a difference
   * has a length.
   */
  public static PprofOptions forFile(Profile profile) {
    boolean delta = profile.run().fromNanos() > 0;
    return new PprofOptions(
        profile.peak().shown() ? SampleType.INUSE_SPACE : SampleType.ALLOC_SPACE,
        delta ? profile.duration().toNanos() : 0,
        false);
  }
}
