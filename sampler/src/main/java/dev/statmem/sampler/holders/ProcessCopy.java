package dev.statmem.sampler.holders;

import dev.statmem.internal.model.Units;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.holders.HeapWalk.Ending;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.MemoryRoom;
import dev.statmem.sampler.jvm.SystemFile;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Says whether a walk may run in a copy of the process, and watches over one that does. */
public final class ProcessCopy {
  /** Its message is a clause that says why. */
  public static final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    /** Whether a search in the process itself is still wanted. */
    public final boolean fallsBack;

    public Unavailable(String reason) {
      this(reason, /* fallsBack= */ true);
    }

    Unavailable(String reason, boolean fallsBack) {
      super(reason, null, false, false);
      this.fallsBack = fallsBack;
    }
  }

  private static final long POLL_NANOS = 20_000_000;

  /** What is left to the program: more than it and the copy can touch between two looks. */
  private static final long RESERVE_BYTES = 128 << 20;

  private static final long LEAST_GRAPH_BYTES = 64 << 20;

  /** No heap takes longer. Tests shorten it. */
  private static final long MAX_NANOS =
      Long.getLong("statmem.test.copyMillis", 600_000) * 1_000_000;

  /** A walk that ends by itself gives what it has, so it does that well before it is killed. */
  private static final double WALK_SHARE = 0.8;

  private final long graphBytes;
  private final long endNanos;
  private final @Nullable BooleanSupplier givesWay;

  private ProcessCopy(long graphBytes, long endNanos, @Nullable BooleanSupplier givesWay) {
    this.graphBytes = graphBytes;
    this.endNanos = endNanos;
    this.givesWay = givesWay;
  }

  /**
   * Plans a copy, if there is room for each of the process's pages twice, and for a graph.
   *
   * @param givesWay null unless it is to end when another search waits, or when this says so
   */
  public static ProcessCopy plan(
      long limitNanos, long maxGraphBytes, @Nullable BooleanSupplier givesWay) throws Unavailable {
    long residentBytes = SystemFile.read("/proc/self/status").bytes("RssAnon:");
    if (residentBytes == 0 || !Jvm.showsFlags()) {
      throw new Unavailable("only HotSpot on Linux can be copied");
    } else if (Jvm.uses("Z")) {
      throw new Unavailable("ZGC's heap is shared memory, which a copy would not get for itself");
    } else if (Jvm.isSet("UseLargePages") && !Jvm.isSet("UseTransparentHugePages")) {
      throw new Unavailable("a copy might find no large pages left");
    } else if (!Jvm.flag("AllocateHeapAt").isEmpty()) {
      throw new Unavailable("the heap lies in a file");
    } else if (SystemFile.read("/proc/sys/vm/overcommit_memory").numberOr(0) == 2) {
      throw new Unavailable("this system does not overcommit memory");
    }
    long freeBytes = MemoryRoom.read().freeBytes();
    long graphBytes = freeBytes - residentBytes - RESERVE_BYTES;
    if (graphBytes < LEAST_GRAPH_BYTES) {
      throw new Unavailable(
          "a copy might need "
              + Units.bytes((double) (residentBytes + RESERVE_BYTES + LEAST_GRAPH_BYTES))
              + " of memory, and "
              + Units.bytes((double) freeBytes)
              + " are free");
    }
    return new ProcessCopy(
        Math.min(graphBytes, maxGraphBytes),
        System.nanoTime() + Math.min(limitNanos, MAX_NANOS),
        givesWay);
  }

  long graphBytes() {
    return graphBytes;
  }

  long walkNanos() {
    return (long) (WALK_SHARE * (endNanos - System.nanoTime()));
  }

  /** Waits for the copy's end. Closing the walk kills a copy that this has given up on. */
  Ending await(HeapWalk walk, BooleanSupplier anotherWaits) throws Unavailable {
    boolean interrupted = false;
    try {
      while (true) {
        Ending ending = walk.ending();
        if (ending == Ending.NO_COPY) {
          throw new Unavailable("the system refused a copy");
        } else if (ending == Ending.LOST) {
          throw new Unavailable("the copy crashed or was killed");
        } else if (ending != Ending.UNDER_WAY) {
          return ending;
        } else if (MemoryRoom.read().freeBytes() < RESERVE_BYTES) {
          throw new Unavailable("memory ran short while the copy worked");
        } else if (System.nanoTime() - endNanos > 0) {
          throw new Unavailable("the copy did not end in time");
        } else if (Thread.currentThread() instanceof OwnThread own && own.isClosed()) {
          throw new Unavailable("the sampler was closed", /* fallsBack= */ false);
        } else if (givesWay != null && (anotherWaits.getAsBoolean() || givesWay.getAsBoolean())) {
          throw new Unavailable("there was more urgent work", /* fallsBack= */ false);
        }
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(POLL_NANOS);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
