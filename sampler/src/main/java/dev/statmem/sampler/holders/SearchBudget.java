package dev.statmem.sampler.holders;

import dev.statmem.sampler.holders.HeapWalk.Ending;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.MemoryRoom;

/**
 * What is left of one search's pause and native memory. The shim can stop its own work, but not the
 * JVM's around it, so that is estimated here and set aside.
 */
public final class SearchBudget {
  private static final long NANOS_PER_OBJECT = 400;

  /** A node, a bucket, an edge or two, and the words for retained bytes. */
  private static final long BYTES_PER_OBJECT = 64;

  /** So that the picks take a small share of the budget, with the nodes of those since dropped. */
  private static final long BYTES_PER_PICK = 8 << 10;

  /** About ten times what a pick and its path take of the heap. */
  private static final long FREE_BYTES_PER_PATH = 12 << 10;

  private static final long LEAST_PATHS = 512;

  /** While it walks, the JVM keeps one mark bit for each 8 bytes of the heap in use. */
  private static final int HEAP_BYTES_PER_MARK_BYTE = 64;

  /** JDK 17 marks objects in their headers, and passes over the whole heap to restore them. */
  private static final long RESTORE_NANOS = Runtime.version().feature() < 19 ? 30 : 0;

  // Before a walk from its own roots, the JVM undoes escape analysis, at worst in every frame.
  private static final long FRAME_NANOS = 100_000;
  private static final long FRAME_BYTES = 14 << 10;
  private static final long COPY_STALL_NANOS = 150_000_000;

  private final long pauseNanos;
  private final long nativeMemoryBytes;
  private final long markBytes = Jvm.heapBytesInUse() / HEAP_BYTES_PER_MARK_BYTE;
  private final long heapObjects;
  private final boolean forCopy;
  private long spentNanos;

  /** For a walk in the process, which takes at most half of the room that that has left. */
  public SearchBudget(long pauseNanos, long nativeMemoryBytes, long heapObjects) {
    this.pauseNanos = pauseNanos;
    this.nativeMemoryBytes = Math.min(nativeMemoryBytes, MemoryRoom.read().freeBytes() / 2);
    this.heapObjects = heapObjects;
    forCopy = false;
  }

  public SearchBudget(long pauseNanos, ProcessCopy copy, long heapObjects) {
    this.pauseNanos = pauseNanos;
    nativeMemoryBytes = copy.graphBytes();
    this.heapObjects = heapObjects;
    forCopy = true;
  }

  /** Returns about how long a walk in the process pauses a heap of so many objects. */
  public static long expectedNanos(long heapObjects) {
    return heapObjects * NANOS_PER_OBJECT;
  }

  /** Returns whether to try a node for each object. The walk starts groups if that was wrong. */
  boolean fitsEveryObject() {
    return heapObjects * BYTES_PER_OBJECT < walkBytes(0) / 2;
  }

  /** Returns the most objects that the walk is to sample. Java reads a path for each. */
  int picks() {
    int most = !fitsEveryObject() ? 4_096 : forCopy ? 65_536 : 16_384;
    return (int) Math.min(Math.min(most, pathsWithRoom()), 1 + walkBytes(0) / BYTES_PER_PICK);
  }

  /** Returns how many paths the heap has room for. It may be nearly full, and is the program's. */
  static long pathsWithRoom() {
    long freeBytes = Runtime.getRuntime().maxMemory() - Jvm.heapBytesInUse();
    return Math.max(LEAST_PATHS, freeBytes / FREE_BYTES_PER_PATH);
  }

  /** Returns the time for the walk itself, if the JVM must first undo so many frames. */
  long walkNanos(long frames) {
    long restoreNanos = forCopy ? 0 : heapObjects * RESTORE_NANOS;
    return pauseNanos - spentNanos - restoreNanos - frames * FRAME_NANOS;
  }

  long walkBytes(long frames) {
    return Math.max(0, nativeMemoryBytes - markBytes - frames * FRAME_BYTES);
  }

  /** Returns whether a copy is to do without what only the JIT's removed objects refer to. */
  boolean sparesFrames(long frames) {
    return forCopy && (frames * FRAME_NANOS > COPY_STALL_NANOS || !fits(frames));
  }

  /** Returns whether so many frames leave a walk a fifth of both budgets. */
  boolean fits(long frames) {
    return walkNanos(frames) > walkNanos(0) / 5 && walkBytes(frames) > walkBytes(0) / 5;
  }

  void spend(long nanos) {
    spentNanos += nanos;
  }

  /** Names the part that has run out. */
  String describe(Ending ending) {
    if (ending == Ending.OUT_OF_MEMORY) {
      return nativeMemoryBytes + " bytes of native memory";
    }
    return forCopy ? "time" : pauseNanos / 1_000_000 + " ms of pause";
  }
}
