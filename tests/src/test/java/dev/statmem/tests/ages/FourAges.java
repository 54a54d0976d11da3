package dev.statmem.tests.ages;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Makes objects that live for no time, for 50 ms, for 3 s and for good, each of its own type. */
final class FourAges {
  private record Dated(long nanos, Object object) {}

  private static final List<Object> KEPT = new ArrayList<>();

  @SuppressWarnings("UnusedVariable")
  private static volatile Object sink;

  private FourAges() {}

  /** Takes the seconds to run for. */
  public static void main(String[] args) throws InterruptedException {
    Deque<Dated> brief = new ArrayDeque<>();
    Deque<Dated> lasting = new ArrayDeque<>();
    long endNanos = System.nanoTime() + 1_000_000_000L * Integer.parseInt(args[0]);
    for (long now = System.nanoTime(); now < endNanos; now = System.nanoTime()) {
      for (int i = 0; i < 16; i++) {
        sink = new byte[8 << 10];
      }
      sink = null;
      brief.add(new Dated(now, new char[24 << 10]));
      lasting.add(new Dated(now, new int[2 << 10]));
      KEPT.add(new long[256]);
      drop(brief, now - 50_000_000);
      drop(lasting, now - 3_000_000_000L);
      Thread.sleep(1);
    }
  }

  private static void drop(Deque<Dated> queue, long beforeNanos) {
    while (queue.getFirst().nanos < beforeNanos) {
      queue.removeFirst();
    }
  }
}
