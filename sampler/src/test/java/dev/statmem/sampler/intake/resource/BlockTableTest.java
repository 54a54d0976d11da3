package dev.statmem.sampler.intake.resource;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Captures;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.StackHasher;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.BlockTable.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BlockTableTest {
  private final Releases releases = new Releases();
  private final BlockTable table = new BlockTable(1);
  private final Counters counters = new Counters();

  private static Capture capture() {
    return Captures.of(null, new Channel(1, "kind"), 16, 0);
  }

  private Block add(long key, Object buffer, Capture capture) {
    Block block = new Block(key, buffer, capture, releases);
    table.add(block);
    return block;
  }

  private int released() {
    List<Capture> all = new ArrayList<>();
    releases.drain(all::add);
    return all.size();
  }

  @Test
  void buffersWithOneHashAndAnEqualAddressStayApart() {
    Object one = new Object();
    Object other = new Object();
    Block first = add(8, one, capture());
    Block address = add(8, null, capture());
    Block second = add(8, other, capture());
    assertSame(first, table.find(8, one));
    assertSame(second, table.find(8, other));
    assertSame(address, table.find(8, null));
    address.close();
    address.close();
    assertEquals(1, released());
    assertNull(table.find(8, null));
    assertEquals(2, table.tidy(8));
    assertSame(first, table.find(8, one));
  }

  @Test
  void aSampleThatIsNoLongerFollowedLeaves() {
    Capture thinned = capture();
    add(8, null, thinned);
    thinned.unfollow();
    assertEquals(0, table.tidy(8));
  }

  private SampledBlocks blocks() {
    ThreadCells cells = new ThreadCells(counters);
    IntervalControl control = new IntervalControl(0, null, cells);
    control.setSampling(true);
    Regions regions = new Regions(cells, control, counters, Set.of());
    SampleQueue queue = new SampleQueue(1 << 17, Long.MAX_VALUE, 0);
    Recognizer off = new Recognizer();
    Recorder recorder =
        new Recorder(
            queue, new SiteCache(1), StackHasher.create(), off, new Epochs(off), counters, true);
    Resources resources = new Resources(cells, regions, control, recorder, releases, counters);
    return new SampledBlocks(resources, cells, regions, recorder, releases, new ClassSizes(), 1);
  }

  @Test
  void aDoubleFreeEndsOneBlockAndAReusedAddressEndsTheOldOne() {
    SampledBlocks blocks = blocks();
    blocks.free(64);
    blocks.take("kind", 64, 16, null);
    blocks.take("kind", 64, 16, null);
    assertEquals(1, released());
    blocks.free(64);
    blocks.free(64);
    assertEquals(1, released());
  }

  @Test
  void whatAFullChainCannotTakeIsCountedAsLost() {
    SampledBlocks blocks = blocks();
    add(1, null, capture());
    int taken = 0;
    for (long address = 2; taken < BlockTable.MAX_CHAIN + 5; address++) {
      // Both tables have the same buckets, and this one has a block only in that of address 1.
      if (table.tidy(address) == 1) {
        blocks.take("kind", address, 16, null);
        taken++;
      }
    }
    assertEquals(5, counters.plus(Map.of()).get(Counter.LOST_SAMPLES.key()));
  }
}
