package dev.statmem.tests.offheap;

import static dev.statmem.tests.offheap.Kinds.allocated;
import static dev.statmem.tests.offheap.Kinds.assertLostBehindTraffic;
import static dev.statmem.tests.offheap.Kinds.assertNear;
import static dev.statmem.tests.offheap.Kinds.live;
import static dev.statmem.tests.offheap.Kinds.sampleAt;
import static dev.statmem.tests.offheap.Kinds.sampler;
import static dev.statmem.tests.offheap.Kinds.under;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.util.IllegalReferenceCountException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Netty's buffers. The same class runs on each version, and on a relocated copy. */
public final class BufferScenarios {
  private static final int BUFFER_BYTES = 8192;
  private static final int LOST = 4000;
  private static final double LOST_BYTES = (double) LOST * BUFFER_BYTES;

  private static final ByteBufAllocator POOLED = PooledByteBufAllocator.DEFAULT;
  private static final ByteBufAllocator ADAPTIVE = new AdaptiveByteBufAllocator();
  private static final ByteBufAllocator UNPOOLED = UnpooledByteBufAllocator.DEFAULT;
  private static final List<ByteBuf> BACKLOG = new ArrayList<>();

  private BufferScenarios() {}

  /** Returns whether the JDK's cleaner frees the direct memory that Netty has lost. */
  private static boolean collectorFrees() {
    ByteBuf buffer = UNPOOLED.directBuffer(16);
    try {
      return live("direct", "collectorFrees") > 0;
    } finally {
      buffer.release();
    }
  }

  public static void everySortCountsOnceUntilItsLastRelease() {
    sampleAt(0);
    for (ByteBufAllocator allocator : List.of(POOLED, ADAPTIVE, UNPOOLED)) {
      useEveryWay(allocator, true);
      useEveryWay(allocator, false);
    }
  }

  private static void useEveryWay(ByteBufAllocator allocator, boolean direct) {
    String here = "useEveryWay";
    String sort = allocator.getClass().getSimpleName() + (direct ? ", direct" : ", heap");
    double before = allocated("bytebuf", here);
    ByteBuf buffer = direct ? allocator.directBuffer(1000) : allocator.heapBuffer(1000);
    assertEquals(1000, live("bytebuf", here), sort);
    int[] sizes = {1010, 1010, 100_000, 99_000, 20_000_000, 500};
    for (int size : sizes) {
      buffer.capacity(size);
      assertEquals(size, live("bytebuf", here), sort);
    }
    assertEquals(20_201_510, allocated("bytebuf", here) - before, sort);
    ByteBuf slice = buffer.writeZero(100).retainedSlice();
    ByteBuf both = allocator.compositeBuffer().addComponent(buffer.retainedDuplicate());
    buffer.release();
    slice.release();
    assertEquals(500, live("bytebuf", here), sort);
    assertTrue(CompletableFuture.supplyAsync(both::release).join());
    assertEquals(0, live("bytebuf", here), sort);
    assertThrows(IllegalReferenceCountException.class, buffer::release);
    assertEquals(20_201_510, allocated("bytebuf", here) - before, sort);
  }

  public static void wrappedMemoryIsNotNettys() {
    sampleAt(0);
    Unpooled.wrappedBuffer(new byte[100]).release();
    Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(100)).release();
    assertEquals(0, allocated("bytebuf", "wrappedMemoryIsNotNettys"));
  }

  /** The traffic comes first to each chunk. */
  public static void theBlameGoesToTheLineThatLoses() throws Exception {
    sampleAt(Kinds.INTERVAL_BYTES);
    loseBehindTraffic(POOLED);
    String here = "theBlameGoesToTheLineThatLoses";
    assertLostBehindTraffic("bytebuf", "lose", LOST_BYTES, "releaseTen", 10 * LOST_BYTES);
    Profile profile = under(sampler().snapshot(), here);
    for (Site site : under(profile, "lose").sites("bytebuf")) {
      assertEquals("lose", site.stack().get(0).methodName());
    }
    // Chunks have 4 MiB, and the pool had one or two before.
    assertEquals(LOST_BYTES, chunkBytes(profile), 8 << 20);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Profiles.write(profile, Format.TEXT, text);
    String report = text.toString(StandardCharsets.UTF_8);
    assertTrue(
        report.matches("(?s).*releaseTen[^\\n]*\\s+.a chunk of Netty's pool; see bytebuf.*"),
        report);
  }

  public static void lostBuffersStayOnlyIfTheirMemoryDoes() {
    sampleAt(0);
    boolean freed = collectorFrees();
    sampleAt(Kinds.INTERVAL_BYTES);
    loseUnpooled();
    loseAdaptive();
    loseOnTheHeap();
    Profile profile = sampler().snapshotAfterGc();
    double unpooled = under(profile, "loseUnpooled").resource("bytebuf").liveBytes().value();
    double adaptive = under(profile, "loseAdaptive").resource("bytebuf").liveBytes().value();
    assertEquals(0, under(profile, "loseOnTheHeap").resource("bytebuf").liveBytes().value());
    if (freed) {
      assertEquals(0, unpooled);
    } else {
      assertNear(LOST_BYTES, unpooled, "unpooled");
    }
    // Some versions of this pool let go of a chunk whose buffers are all lost.
    boolean chunksStay = chunkBytes(under(profile, "loseAdaptive")) > LOST_BYTES / 2;
    assertTrue(chunksStay || freed);
    assertEquals(!chunksStay, profile.verdict().toString().contains("never released"));
    if (chunksStay) {
      assertNear(LOST_BYTES, adaptive, "adaptive");
    } else {
      assertTrue(adaptive < LOST_BYTES / 2, "adaptive: " + adaptive);
    }
    assertFalse(profile.health().notes().toString().contains("not recognised"));
  }

  private static double chunkBytes(Profile profile) {
    return Stream.of("direct", "segment", "unsafe")
        .mapToDouble(kind -> profile.resource(kind).liveBytes().value())
        .sum();
  }

  private static void loseUnpooled() {
    for (int i = 0; i < LOST; i++) {
      UNPOOLED.directBuffer(BUFFER_BYTES);
    }
  }

  private static void loseAdaptive() {
    for (int i = 0; i < LOST; i++) {
      ADAPTIVE.directBuffer(BUFFER_BYTES).release();
      ADAPTIVE.directBuffer(BUFFER_BYTES);
    }
  }

  private static void loseOnTheHeap() {
    for (int i = 0; i < LOST; i++) {
      Unpooled.buffer(BUFFER_BYTES);
    }
  }

  public static void aBufferThatIsKeptHasAHolder() {
    sampleAt(0);
    BACKLOG.add(POOLED.directBuffer(700));
    Profile profile = under(sampler().snapshotWithHolders(), "aBufferThatIsKeptHasAHolder");
    String holders = profile.sites("bytebuf").get(0).holders().toString();
    assertTrue(holders.contains("static BufferScenarios.BACKLOG"), holders);
    BACKLOG.remove(0).release();
  }

  private static void loseBehindTraffic(ByteBufAllocator allocator) {
    for (int i = 0; i < LOST; i++) {
      releaseTen(allocator);
      lose(allocator);
    }
  }

  private static void releaseTen(ByteBufAllocator allocator) {
    for (int i = 0; i < 10; i++) {
      allocator.directBuffer(BUFFER_BYTES).release();
    }
  }

  private static void lose(ByteBufAllocator allocator) {
    allocator.directBuffer(BUFFER_BYTES);
  }
}
