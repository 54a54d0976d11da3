package dev.statmem.ledger;

import dev.statmem.Measurement;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hears of each change to a {@link Ledger}, on its thread, once it is made. It never throws. */
public interface Journal {
  Journal NONE = new Journal() {};

  default void site(SiteKey key) {}

  /** A sample was counted. If it is followed, it has the next id. */
  default void sample(
      long siteId, long sizeBytes, double chance, long intervalBytes, boolean followed) {}

  default void lost(long siteId, Tally tally) {}

  default void evicted(List<Ledger.Fold> folds) {}

  default void dates(Dates dates) {}

  default void old(long sampleId, boolean promoted) {}

  default void survival(long sampleId) {}

  default void death(long sampleId) {}

  default void reweigh(long sampleId, double chance) {}

  default void abandon(long sampleId, double thinnedBytes) {}

  default void collected(
      long timeNanos,
      int count,
      boolean showsLiveness,
      @Nullable String label,
      HeapUse use,
      Resident resident) {}

  default void heaviest(String region, List<HeavyEntry> entries) {}

  default void measured(Measurement measurement) {}
}
