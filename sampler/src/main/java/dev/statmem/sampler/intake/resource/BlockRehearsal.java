package dev.statmem.sampler.intake.resource;

import dev.statmem.internal.spi.Blocks;
import dev.statmem.sampler.engine.Counters;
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
import java.util.Set;

/**
 * Takes and frees a block on throwaway tables. Loading a class from a jar makes an {@code Inflater}
 * and so takes a block, which must then need no class itself.
 */
public final class BlockRehearsal {
  private BlockRehearsal() {}

  public static void run() {
    Counters counters = new Counters();
    ThreadCells cells = new ThreadCells(counters, 1);
    IntervalControl control = new IntervalControl(0, null, cells);
    control.setSampling(true);
    Regions regions = new Regions(cells, control, counters, Set.of());
    SampleQueue queue = new SampleQueue(2, Long.MAX_VALUE, 0);
    Recognizer off = new Recognizer();
    Recorder recorder =
        new Recorder(
            queue, new SiteCache(1), StackHasher.create(), off, new Epochs(off), counters, true);
    Releases releases = new Releases();
    Resources resources = new Resources(cells, regions, control, recorder, releases, counters);
    Blocks blocks =
        new SampledBlocks(resources, cells, regions, recorder, releases, new ClassSizes(), 1);
    blocks.take("rehearsal", 1, 1, blocks);
    blocks.free(1);
    blocks.takeThread(Thread.currentThread(), 0);
    blocks.releaseBuffer(Thread.currentThread());
    queue.discardAll();
    blocks.takeClass(Blocks.class, 0);
    blocks.refused(new OutOfMemoryError(), 0);
    queue.discardAll();
  }
}
