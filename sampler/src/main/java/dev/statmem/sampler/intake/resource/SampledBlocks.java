package dev.statmem.sampler.intake.resource;

import dev.statmem.internal.spi.Blocks;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCell;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.BlockTable.Block;
import dev.statmem.sampler.jvm.Jvm;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Picks blocks as any virtual size, and keeps the picked ones in a table. */
public final class SampledBlocks implements Blocks {
  private static final long USUAL_STACK_BYTES = usualStack();

  /** No lambda, since the first of those would slow a cold start. */
  private static final Function<Object, @Nullable Object> UNTIL_RELEASED =
      new Function<>() {
        @Override
        public Object apply(Object thread) {
          return Object.class;
        }
      };

  private final Resources resources;
  private final ThreadCells cells;
  private final Regions regions;
  private final Recorder recorder;
  private final Releases releases;
  private final ClassSizes classSizes;
  private final int maxLiveSamples;

  /** Made at the first pick. Until then a free costs one read. */
  private final AtomicReference<@Nullable BlockTable> table = new AtomicReference<>();

  public SampledBlocks(
      Resources resources,
      ThreadCells cells,
      Regions regions,
      Recorder recorder,
      Releases releases,
      ClassSizes classSizes,
      int maxLiveSamples) {
    this.resources = resources;
    this.cells = cells;
    this.regions = regions;
    this.recorder = recorder;
    this.releases = releases;
    this.classSizes = classSizes;
    this.maxLiveSamples = maxLiveSamples;
  }

  @Override
  public void take(String kind, long address, long sizeBytes, @Nullable Object owner) {
    free(address); // Native code may have freed it where we can't see.
    Channel channel = resources.channel(kind);
    long intervalBytes = resources.pick(channel, sizeBytes);
    if (intervalBytes != IntervalControl.NONE) {
      ThreadCell cell = cells.cellToMute();
      cell.muteDepth++;
      try {
        add(new Capture(channel, sizeBytes, intervalBytes), address, null, owner);
      } finally {
        cell.muteDepth--;
        cells.release(cell);
      }
    }
  }

  @Override
  public void free(long address) {
    end(address, null);
  }

  @Override
  public @Nullable AutoCloseable find(long address) {
    BlockTable known = table.get();
    return known == null ? null : known.find(address, null);
  }

  @Override
  public void takeBuffer(
      String kind, Object buffer, long sizeBytes, Function<Object, @Nullable Object> keeperOf) {
    releaseBuffer(buffer);
    Channel channel = resources.channel(kind);
    long intervalBytes = resources.pick(channel, sizeBytes);
    if (intervalBytes != IntervalControl.NONE) {
      ThreadCell cell = cells.cellToMute();
      cell.muteDepth++;
      try {
        Object keeper = keeperOf.apply(buffer);
        if (keeper != null) {
          Capture capture = new Capture(channel, sizeBytes, intervalBytes);
          add(capture, System.identityHashCode(buffer), buffer, keeper);
        }
      } finally {
        cell.muteDepth--;
        cells.release(cell);
      }
    }
  }

  @Override
  public void takeClass(Class<?> type, int fileBytes) {
    Channel channel = resources.channel(OffHeap.CLASS);
    long sizeBytes = classSizes.sizeOf(fileBytes);
    long intervalBytes = resources.pick(channel, sizeBytes);
    if (intervalBytes != IntervalControl.NONE) {
      ThreadCell cell = cells.cellToMute();
      // Statmem's own calls load classes too, and taking this one might load the next.
      boolean own = cell.muteDepth++ > 0;
      try {
        if (!own) {
          // No stack with this class will come again, so none is learnt.
          recorder.record(
              new Capture(channel, sizeBytes, intervalBytes), 0, regions.current(), type, type);
        }
      } finally {
        cell.muteDepth--;
        cells.release(cell);
      }
    }
  }

  @Override
  public void takeThread(Thread thread, long stackBytes) {
    if (!(thread instanceof OwnThread)) {
      takeBuffer(
          OffHeap.THREAD, thread, stackBytes > 0 ? stackBytes : USUAL_STACK_BYTES, UNTIL_RELEASED);
    }
  }

  /** Returns the stack that the JVM reserves for a thread which asks for no size. */
  public static long usualStackBytes() {
    return USUAL_STACK_BYTES;
  }

  private static long usualStack() {
    long kibibytes = Jvm.numericFlag("ThreadStackSize", 0);
    return (kibibytes > 0 ? kibibytes : 1024) << 10;
  }

  @Override
  public void refused(Throwable error, long sizeBytes) {
    resources.refused(error, sizeBytes);
  }

  @Override
  public void releaseBuffer(Object buffer) {
    if (table.get() != null) {
      end(System.identityHashCode(buffer), buffer);
    }
  }

  private void end(long key, @Nullable Object buffer) {
    BlockTable known = table.get();
    Block block = known == null ? null : known.find(key, buffer);
    if (known != null && block != null) {
      block.close();
      known.tidy(key);
    }
  }

  /** A buffer is followed even where its memory outlives it, so that its holder can be found. */
  @SuppressWarnings("ReferenceEquality")
  private void add(Capture capture, long key, @Nullable Object buffer, @Nullable Object keeper) {
    resources.charge(capture);
    BlockTable known = table();
    if (known.tidy(key) >= BlockTable.MAX_CHAIN) {
      recorder.lose(capture);
      return;
    }
    Object referent = buffer != null ? buffer : keeper;
    Class<?> type = null;
    if (keeper != null && keeper != referent) {
      capture.keepAliveBy(keeper);
    } else if (keeper != null) {
      type = keeper.getClass();
    }
    boolean queued =
        recorder.record(capture, recorder.stackHere(type), regions.current(), referent, type);
    if (queued && maxLiveSamples > 0 && (buffer != null || key != 0)) {
      known.add(new Block(key, buffer, capture, releases));
    }
  }

  private BlockTable table() {
    BlockTable known = table.get();
    if (known != null) {
      return known;
    }
    BlockTable made = new BlockTable(maxLiveSamples);
    known = table.compareAndExchange(null, made);
    return known == null ? made : known;
  }
}
