package dev.statmem.tests.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Usage;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Landmarks and direct buffers, under the agent. */
public final class WeavingScenarios {
  static final String CHECKOUT = "dev.statmem.tests.agent.Checkout";
  static final String OPTIONS =
      "landmark=%1$s.*,landmark=%1$s.<init>,landmark=*$Till.open".formatted(CHECKOUT);

  private static final int BUFFER_BYTES = 8 << 20;

  private WeavingScenarios() {}

  /** Takes a resource that is too large to miss, so that its kind shows the open regions. */
  static void touch(String kind) {
    Statmem.acquire(kind, 1 << 30).close();
  }

  private static void assertRegions(String kind, String... methods) {
    List<Site> sites = Statmem.current().orElseThrow().snapshot().sites(kind);
    assertTrue(!sites.isEmpty(), kind);
    for (Site site : sites) {
      assertEquals(
          List.of(methods),
          site.regions().stream().map(name -> name.replace(CHECKOUT, "")).toList(),
          kind);
    }
  }

  public static void landmarksOpenAndCloseOnEveryPath() {
    assertEquals(27, Checkout.total(7, 2, 10));
    assertEquals("declined", assertThrows(IOException.class, Checkout::decline).getMessage());
    assertRegions("throwing", ".decline");
    assertThrows(IllegalStateException.class, () -> new Checkout(false, true));
    Checkout checkout = new Checkout(true, false);
    assertEquals("declined", checkout.retry(2));
    assertEquals("got", ((Supplier<?>) checkout).get());
    new Checkout.Till() {}.open();
    Checkout.later().run();
    touch("afterwards");

    assertRegions("early return", ".total");
    assertRegions("constructor", ".<init>");
    assertRegions("caught", ".retry");
    assertRegions("finally", ".retry");
    assertRegions("bridged", ".get");
    assertRegions("default method", "$Till.open");
    assertRegions("lambda");
    assertRegions("afterwards");
    assertEquals(0, Statmem.current().orElseThrow().snapshot().health().regionMisuses());
  }

  public static void landmarksSurviveAStackOverflow() {
    assertThrows(StackOverflowError.class, () -> Checkout.overflow(0));
    touch("after overflow");
    assertRegions("after overflow");
  }

  public static void directBuffersCountUntilCollected() {
    List<ByteBuffer> views = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      views.add(allocateEight().slice(0, 100).duplicate().asReadOnlyBuffer());
    }
    Usage held = under("allocateEight");
    assertEquals(8.0 * BUFFER_BYTES, held.allocatedBytes().value(), 0.02 * 8 * BUFFER_BYTES);
    assertEquals(8.0 * BUFFER_BYTES, held.liveBytes().value(), 0.02 * 8 * BUFFER_BYTES);
    assertEquals(8, held.allocatedObjects().sampleCount());
    assertEquals(8, views.size());
    views.clear();
    assertEquals(0, under("allocateEight").liveBytes().value());
  }

  private static ByteBuffer allocateEight() {
    return ByteBuffer.allocateDirect(BUFFER_BYTES);
  }

  public static void directBuffersThatAreCleanedAreReleased() throws ReflectiveOperationException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
    String here = "directBuffersThatAreCleanedAreReleased";
    assertEquals(BUFFER_BYTES, under(here).liveBytes().value(), 100);
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), buffer);
    assertEquals(0, under(here).liveBytes().value());
    assertEquals(BUFFER_BYTES, buffer.capacity());
  }

  /** Returns the direct buffers of a method. No frame of ours may stand above the JDK's two. */
  private static Usage under(String method) {
    Profile profile = Statmem.current().orElseThrow().snapshotAfterGc();
    return profile
        .filter(site -> site.stack().size() > 2 && site.stack().get(2).methodName().equals(method))
        .resource("direct");
  }

  public static void startPointsToCurrent() {
    String message = assertThrows(IllegalStateException.class, Statmem::start).getMessage();
    assertTrue(message.contains("-javaagent") && message.contains("Statmem.current()"), message);
  }
}
