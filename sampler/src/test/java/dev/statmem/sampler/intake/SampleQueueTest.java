package dev.statmem.sampler.intake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

class SampleQueueTest {
  private static Capture capture(long sizeBytes) {
    return Captures.of(null, new Channel(0, null), sizeBytes, 1024);
  }

  private static Capture capture(long sizeBytes, RawStack stack) {
    Capture capture = capture(sizeBytes);
    capture.locate(0, null, new Origin(0, stack, null, null, Thread.currentThread(), null, 0));
    return capture;
  }

  private static List<Long> drain(SampleQueue queue) {
    List<Long> sizes = new ArrayList<>();
    queue.drain(capture -> sizes.add(capture.sizeBytes()));
    return sizes;
  }

  @Test
  void isBoundedInTheBytesOfItsStacks() {
    RawStack stack = RawStack.capture();
    SampleQueue queue = new SampleQueue(64, 2L * stack.heapBytes(), 0);
    assertTrue(queue.offer(capture(1, stack)));
    assertTrue(queue.offer(capture(2, stack)));
    assertFalse(queue.offer(capture(3, stack)));
    assertTrue(queue.offer(capture(4)));
    assertEquals(List.of(1L, 2L, 4L), drain(queue));
  }

  @Test
  @SuppressWarnings("unchecked")
  void passesASlotThatWasClaimedAndNotFilled() throws ReflectiveOperationException {
    SampleQueue queue = new SampleQueue(8, 0, 0);
    for (long size = 1; size <= 3; size++) {
      queue.offer(capture(size));
    }
    Field ring = SampleQueue.class.getDeclaredField("ring");
    Field buffer =
        ReflectionSupport.findFields(
                ring.getType(),
                field -> field.getName().equals("buffer"),
                HierarchyTraversalMode.TOP_DOWN)
            .get(0);
    ring.setAccessible(true);
    buffer.setAccessible(true);
    var slots = (AtomicReferenceArray<Capture>) buffer.get(ring.get(queue));
    Capture late = slots.getAndSet(1, null);

    assertEquals(List.of(1L, 3L), drain(queue));
    queue.offer(capture(4));
    slots.set(1, late);
    assertEquals(List.of(4L, 2L), drain(queue));
    assertEquals(List.of(), drain(queue));
  }
}
