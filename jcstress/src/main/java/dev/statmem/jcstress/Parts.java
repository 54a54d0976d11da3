package dev.statmem.jcstress;

import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.StackHasher;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A sampler's real parts, wired as a run wires them but small enough to make millions of times. */
public final class Parts {
  // These are large, and no test depends on their being fresh.
  public static final Counters COUNTERS = new Counters();
  public static final ThreadCells CELLS = new ThreadCells(COUNTERS);
  public static final StackHasher HASHER = StackHasher.create();
  private static final SiteCache SITES = new SiteCache(1);
  private static final Recognizer OFF = new Recognizer();
  private static final Epochs EPOCHS = new Epochs(OFF);

  /** No correct run waits this long. */
  public static final long FOR_EVER_NANOS = 20_000_000_000L;

  public final Channel channel = new Channel(0, null);
  public final IntervalControl control = new IntervalControl(0, null, CELLS);
  public final Regions regions = new Regions(CELLS, control, COUNTERS, Set.of());
  public final SampleQueue queue;
  public final Recorder recorder;

  public Parts(int queueCapacity) {
    queue = new SampleQueue(queueCapacity, Long.MAX_VALUE, FOR_EVER_NANOS);
    recorder = new Recorder(queue, SITES, HASHER, OFF, EPOCHS, COUNTERS, true);
  }

  /** Records 16 bytes at interval 0, and returns null if the queue had no room. */
  public @Nullable Capture record(@Nullable Object owner) {
    Capture capture = new Capture(channel, 16, 0);
    boolean queued =
        recorder.record(capture, /* stack= */ 0, regions.contextOf(null).path(), owner, null);
    return queued ? capture : null;
  }

  public List<Capture> drain() {
    List<Capture> captures = new ArrayList<>();
    queue.drain(captures::add);
    return captures;
  }
}
