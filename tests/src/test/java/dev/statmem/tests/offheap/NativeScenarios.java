package dev.statmem.tests.offheap;

import static dev.statmem.tests.offheap.Kinds.allocated;
import static dev.statmem.tests.offheap.Kinds.assertLostBehindTraffic;
import static dev.statmem.tests.offheap.Kinds.live;
import static dev.statmem.tests.offheap.Kinds.sampleAt;
import static dev.statmem.tests.offheap.Kinds.sampler;
import static dev.statmem.tests.offheap.Kinds.under;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.statmem.Region;
import dev.statmem.Statmem;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * Unsafe, zlib and arenas. Reflection reaches what this release of javac would warn of or lacks.
 */
public final class NativeScenarios {
  private static final long DEFLATER_BYTES = 262 << 10;
  private static final long INFLATER_BYTES = 39 << 10;
  private static final int BLOCK_BYTES = 8192;

  private static final Object UNSAFE;
  private static final Method ALLOCATE;
  private static final Method REALLOCATE;
  private static final Method FREE;

  static {
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      UNSAFE = instance.get(null);
      ALLOCATE = type.getMethod("allocateMemory", long.class);
      REALLOCATE = type.getMethod("reallocateMemory", long.class, long.class);
      FREE = type.getMethod("freeMemory", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private NativeScenarios() {}

  private static long malloc(long sizeBytes) throws ReflectiveOperationException {
    return (long) ALLOCATE.invoke(UNSAFE, sizeBytes);
  }

  private static long resize(long address, long sizeBytes) throws ReflectiveOperationException {
    return (long) REALLOCATE.invoke(UNSAFE, address, sizeBytes);
  }

  private static void free(long address) throws ReflectiveOperationException {
    FREE.invoke(UNSAFE, address);
  }

  /**
   * Each of 200 threads frees blocks that others took, and malloc hands their addresses out again.
   */
  public static void unsafeLostBehindTraffic() throws Exception {
    sampleAt(Kinds.INTERVAL_BYTES);
    AtomicLongArray slots = new AtomicLongArray(64);
    Callable<Void> work =
        () -> {
          for (int i = 0; i < 20; i++) {
            passBlocksOn(slots);
            loseBlock();
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(200);
    for (Future<Void> done : pool.invokeAll(Collections.nCopies(200, work))) {
      done.get();
    }
    pool.shutdown();
    for (int i = 0; i < slots.length(); i++) {
      free(slots.get(i));
    }
    double lostBytes = 200.0 * 20 * BLOCK_BYTES;
    assertLostBehindTraffic("unsafe", "loseBlock", lostBytes, "passBlocksOn", 32 * lostBytes);
  }

  private static void passBlocksOn(AtomicLongArray slots) throws ReflectiveOperationException {
    for (int i = 0; i < slots.length(); i += 2) {
      free(slots.getAndSet(i, malloc(BLOCK_BYTES)));
    }
  }

  private static void loseBlock() throws ReflectiveOperationException {
    malloc(BLOCK_BYTES);
  }

  public static void unsafeResizes() throws Exception {
    sampleAt(0);
    String here = "unsafeResizes";
    long first = malloc(1001);
    assertEquals(1001, live("unsafe", here));
    long grown = resize(first, 5_000_000);
    assertEquals(5_000_000, live("unsafe", here));
    InvocationTargetException refused =
        assertThrows(InvocationTargetException.class, () -> resize(grown, 1L << 62));
    assertInstanceOf(OutOfMemoryError.class, refused.getCause());
    assertEquals(5_000_000, live("unsafe", here));
    long shrunk = resize(grown, 10);
    long fresh = resize(0, 7);
    assertEquals(17, live("unsafe", here));
    assertEquals(0, resize(shrunk, 0));
    free(fresh);
    free(malloc(0));
    assertEquals(0, live("unsafe", here));
    assertEquals(1001 + 5_000_000 + 17, allocated("unsafe", here));
  }

  public static void whatWasTakenUnseenIsFreedWithoutHarm() throws Exception {
    sampleAt(0);
    sampler().pause();
    long unseen = malloc(500);
    sampler().resume();
    long seen;
    try (Region unused = Statmem.region("seen")) {
      seen = malloc(300);
    }
    free(unseen);
    assertEquals(300, sampler().snapshot().inRegion("seen").resource("unsafe").liveBytes().value());
    sampler().pause();
    free(seen);
    sampler().resume();
    assertEquals(0, live("unsafe", "whatWasTakenUnseenIsFreedWithoutHarm"));
  }

  /**
   * There are more blocks than followed samples, so the table lets go of those that are thinned.
   */
  public static void manyLostBlocksStayWithinTheCaps() throws Exception {
    sampleAt(0);
    long[] addresses = new long[100_000];
    for (int i = 0; i < addresses.length; i++) {
      addresses[i] = malloc(16);
    }
    String here = "manyLostBlocksStayWithinTheCaps";
    // A duel between two samples of one site keeps its sum; a few meet those of other sites.
    assertEquals(16.0 * addresses.length, live("unsafe", here), 0.05 * 16 * addresses.length);
    for (long address : addresses) {
      free(address);
    }
    assertEquals(0, live("unsafe", here));
  }

  public static void aDirectBufferIsNotUnsafe() {
    sampleAt(0);
    ByteBuffer buffer = ByteBuffer.allocateDirect(12_345);
    assertEquals(12_345, live("direct", "aDirectBufferIsNotUnsafe"));
    assertEquals(0, allocated("unsafe", "aDirectBufferIsNotUnsafe"));
    Reference.reachabilityFence(buffer);
  }

  public static void zlibEndsByEndOrByItsCleaner() {
    sampleAt(0);
    String here = "zlibEndsByEndOrByItsCleaner";
    Deflater deflater = new Deflater();
    List<Inflater> inflaters = new ArrayList<>(List.of(new Inflater(), new Inflater(true)));
    assertEquals(DEFLATER_BYTES + 2 * INFLATER_BYTES, live("zlib", here));
    deflater.end();
    deflater.end();
    assertEquals(2 * INFLATER_BYTES, live("zlib", here));
    assertEquals(2, inflaters.size());
    inflaters.clear();
    assertEquals(0, under(sampler().snapshotAfterGc(), here).resource("zlib").liveBytes().value());
  }

  public static void zlibLostBehindTraffic() {
    sampleAt(Kinds.INTERVAL_BYTES);
    List<Inflater> kept = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      endTen();
      kept.add(keepOpen());
    }
    assertLostBehindTraffic(
        "zlib", "keepOpen", 1000.0 * INFLATER_BYTES, "endTen", 10_000.0 * INFLATER_BYTES);
    kept.forEach(Inflater::end);
  }

  private static void endTen() {
    for (int i = 0; i < 10; i++) {
      new Inflater().end();
    }
  }

  private static Inflater keepOpen() {
    return new Inflater();
  }

  /** The scenarios of JDK 22 and later. */
  public static final class Arenas {
    private Arenas() {}

    private static Object open(String sort) throws ReflectiveOperationException {
      return Class.forName("java.lang.foreign.Arena").getMethod(sort).invoke(null);
    }

    private static Object allocate(Object arena, long sizeBytes)
        throws ReflectiveOperationException {
      return Class.forName("java.lang.foreign.Arena")
          .getMethod("allocate", long.class, long.class)
          .invoke(arena, sizeBytes, 64L);
    }

    public static void segmentsLiveAsLongAsTheirArena() throws Exception {
      sampleAt(0);
      String here = "segmentsLiveAsLongAsTheirArena";
      AutoCloseable shared = (AutoCloseable) open("ofShared");
      allocate(shared, 1001);
      allocate(shared, 2000);
      allocate(open("global"), 10);
      List<Object> automatic = new ArrayList<>(List.of(allocate(open("ofAuto"), 500)));
      assertEquals(
          3511, under(sampler().snapshotAfterGc(), here).resource("segment").liveBytes().value());
      ExecutorService other = Executors.newSingleThreadExecutor();
      Callable<Void> close =
          () -> {
            shared.close();
            return null;
          };
      other.submit(close).get();
      other.shutdown();
      assertThrows(IllegalStateException.class, shared::close);
      assertEquals(510, live("segment", here));
      assertEquals(1, automatic.size());
      automatic.clear();
      assertEquals(
          10, under(sampler().snapshotAfterGc(), here).resource("segment").liveBytes().value());
      assertEquals(0, allocated("unsafe", here) + allocated("direct", here));
    }

    public static void segmentsLostBehindTraffic() throws Exception {
      sampleAt(Kinds.INTERVAL_BYTES);
      for (int i = 0; i < 4000; i++) {
        closeArena();
        allocateAndForget();
      }
      double lostBytes = 4000.0 * BLOCK_BYTES;
      assertLostBehindTraffic(
          "segment", "allocateAndForget", lostBytes, "closeArena", 10 * lostBytes);
    }

    private static void closeArena() throws Exception {
      try (AutoCloseable arena = (AutoCloseable) open("ofConfined")) {
        for (int i = 0; i < 10; i++) {
          allocate(arena, BLOCK_BYTES);
        }
      }
    }

    private static void allocateAndForget() throws ReflectiveOperationException {
      allocate(open("ofConfined"), BLOCK_BYTES);
    }
  }
}
