package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Ledger;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Origin;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.intake.region.Regions;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Object2IntHashMap;
import org.jspecify.annotations.Nullable;

/** Finds each sample's row in the ledger. When it is full, new sites fold into overflow rows. */
final class SiteTable {
  private static final int MAX_OVERFLOW_ROWS = 4096;
  private static final int OTHER_REGIONS = -1;

  /** Not a record, whose generated methods take longer to link than a short run takes to sum. */
  private static final class Key {
    final StackTable.Stack stack;
    final String type;
    final long place;

    Key(StackTable.Stack stack, String type, long place) {
      this.stack = stack;
      this.type = type;
      this.place = place;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key
          && stack == key.stack
          && place == key.place
          && type.equals(key.type);
    }

    @Override
    public int hashCode() {
      return (System.identityHashCode(stack) * 31 + type.hashCode()) * 31
          + Long.hashCode(place * 31);
    }
  }

  private record LostRow(int siteId, Tally counted) {}

  private final Object2IntHashMap<Key> sites = new Object2IntHashMap<>(SiteCache.UNKNOWN);
  private final Long2LongHashMap overflowRows = new Long2LongHashMap(SiteCache.UNKNOWN);
  private final Int2ObjectHashMap<LostRow> lostRows = new Int2ObjectHashMap<>();
  private final StackTable stacks;
  private final Ledger ledger;
  private final SiteCache cache;
  private final Counters counters;
  private final int maxSites;

  SiteTable(Ledger ledger, SiteCache cache, Counters counters, int maxSites) {
    this.stacks = new StackTable(maxSites);
    this.ledger = ledger;
    this.cache = cache;
    this.counters = counters;
    this.maxSites = maxSites;
  }

  int siteOf(Capture capture, @Nullable Origin origin) {
    int siteId = capture.siteId();
    if (siteId == SiteCache.UNKNOWN) {
      siteId = cache.find(Objects.requireNonNull(origin).siteHash());
      if (siteId == SiteCache.UNKNOWN) {
        siteId = lookUp(Objects.requireNonNull(origin.stack()), origin, capture.channel());
        cache.put(origin.siteHash(), siteId);
      }
    }
    SiteKey key = ledger.site(siteId);
    if (key.truncated()) {
      counters.increment(Counter.TRUNCATED_STACKS);
    } else if (key.type().equals(SiteKey.OVERFLOW_TYPE)) {
      counters.increment(Counter.OVERFLOW_SAMPLES);
    }
    return siteId;
  }

  /** Moves what a channel has lost since the last call into its row. */
  void countLost(Channel channel) {
    Tally lost = channel.lost().read();
    LostRow row = lostRows.get(channel.id());
    if (lost.samples() > (row == null ? 0 : row.counted.samples())) {
      int siteId = row == null ? ledger.addSite(SiteKey.lost(channel.resourceKind())) : row.siteId;
      ledger.countLost(siteId, row == null ? lost : lost.minus(row.counted));
      lostRows.put(channel.id(), new LostRow(siteId, lost));
    }
  }

  private int lookUp(RawStack raw, Origin origin, Channel channel) {
    boolean hasRoom = sites.size() < maxSites;
    StackTable.Stack stack = stacks.intern(raw, hasRoom);
    if (stack == null) {
      return overflowRow(origin.regions(), channel);
    }
    Class<?> type = origin.type();
    String typeName =
        type != null
            ? FrameNames.stable(type.getTypeName())
            : String.valueOf(channel.resourceKind());
    Key key = new Key(stack, typeName, place(origin.regions().id(), channel));
    int siteId = sites.getValue(key);
    if (siteId == SiteCache.UNKNOWN && hasRoom) {
      siteId =
          ledger.addSite(
              new SiteKey(
                  stack.frames,
                  stack.truncated,
                  typeName,
                  origin.regions().names(),
                  channel.resourceKind()));
      sites.put(key, siteId);
    }
    return siteId != SiteCache.UNKNOWN ? siteId : overflowRow(origin.regions(), channel);
  }

  private int overflowRow(RegionPath regions, Channel channel) {
    long place = place(regions.id(), channel);
    List<String> names = regions.names();
    if (!overflowRows.containsKey(place)
        && overflowRows.size() >= MAX_OVERFLOW_ROWS
        && !names.isEmpty()) {
      place = place(OTHER_REGIONS, channel);
      names = List.of(Regions.OVERFLOW_NAME);
    }
    if (!overflowRows.containsKey(place)) {
      overflowRows.put(place, ledger.addSite(SiteKey.overflow(names, channel.resourceKind())));
    }
    return (int) overflowRows.get(place);
  }

  private static long place(int pathId, Channel channel) {
    return (long) pathId << 32 | channel.id();
  }
}
