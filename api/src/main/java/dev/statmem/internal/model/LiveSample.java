package dev.statmem.internal.model;

/**
 * A followed sample. Its id lets two profiles of one run see which samples they share.
 *
 * @param chance of being picked, times every later chance of being kept
 */
public record LiveSample(long id, long sizeBytes, double chance, long intervalBytes) {
  public void addTo(TallyBuilder tally) {
    tally.addSample(sizeBytes, chance, intervalBytes);
  }
}
