package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sample;
import dev.statmem.SampleListener;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import java.lang.ref.Reference;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.stream.Collectors;

public final class ListenerContract {
  private ListenerContract() {}

  /** Spells each sample's calls: born, survived, died, abandoned. */
  @SuppressWarnings("JdkObsolete") // Two threads share each StringBuffer.
  static class Lives implements SampleListener<StringBuffer> {
    final ConcurrentLinkedQueue<StringBuffer> lives = new ConcurrentLinkedQueue<>();
    final Predicate<Sample> wanted;
    volatile Sample last;
    volatile Thread thread;

    Lives(Predicate<Sample> wanted) {
      this.wanted = wanted;
    }

    static Lives ofItems() {
      return new Lives(sample -> sample.type().equals(Kit.Item.class.getName()));
    }

    @Override
    public StringBuffer onAllocation(Sample sample) {
      if (!wanted.test(sample)) {
        return null;
      }
      last = sample;
      thread = Thread.currentThread();
      StringBuffer life = new StringBuffer("b");
      lives.add(life);
      return life;
    }

    @Override
    public void onSurvival(StringBuffer life) {
      life.append('s');
    }

    @Override
    public void onDeath(StringBuffer life) {
      life.append('d');
    }

    @Override
    public void onAbandoned(StringBuffer life) {
      life.append('a');
    }

    Map<String, Long> counts() {
      return lives.stream()
          .collect(Collectors.groupingBy(StringBuffer::toString, Collectors.counting()));
    }

    /** What is dropped has survived only if another collection came while it was still held. */
    void assertEnds(long dropped, long kept, long otherCollections) {
      Map<String, Long> counts = new HashMap<>(counts());
      if (otherCollections > 0 && counts.containsKey("bsd")) {
        counts.merge("bd", counts.remove("bsd"), Long::sum);
      }
      assertEquals(Map.of("bd", dropped, "bsa", kept), counts);
    }
  }

  public static void hearsEveryBirthAndDeathInOrder() {
    Sampler sampler = Kit.sampler(0);
    Profile before = sampler.snapshotAfterGc();
    Lives lives = Lives.ofItems();
    Object[] items;
    Profile after;
    try (Subscription subscription = sampler.subscribe(lives);
        Region region = Statmem.region("heard")) {
      items = Kit.items(1000);
      Arrays.fill(items, 0, 600, null);
      after = sampler.snapshotAfterGc();
      sampler.setIntervalBytes(512 * KIB);
    }
    lives.assertEnds(600, 400, Kit.otherCollections(before, after));
    Sample sample = lives.last;
    assertEquals(16, sample.sizeBytes());
    assertEquals(16, sample.estimatedBytes());
    assertEquals("items", sample.stack().get(0).methodName());
    assertEquals(List.of("heard"), sample.regions());
    assertEquals(Thread.currentThread().getName(), sample.threadName());
    assertEquals(Thread.currentThread().getId(), sample.threadId());
    assertTrue(Duration.between(sample.time(), Instant.now()).abs().toMinutes() < 10);
    assertFalse(lives.thread.isAlive());
    Reference.reachabilityFence(items);
  }

  public static void badListenersHarmNobody() throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    Semaphore gate = new Semaphore(0);
    Lives good = Lives.ofItems();
    Lives blocked =
        new Lives(
            sample -> {
              gate.acquireUninterruptibly();
              return true;
            });
    Subscription throwing =
        sampler.subscribe(
            sample -> {
              throw new StackOverflowError();
            });
    Subscription busy =
        sampler.subscribe(
            new Lives(
                sample -> {
                  if (sample.type().equals("long[][]")) {
                    allocateAndSnapshot(sampler);
                  }
                  return false;
                }));
    Subscription slow = sampler.subscribe(blocked);
    Subscription healthy = sampler.subscribe(good);
    Profile before = sampler.snapshot();
    sampler.setIntervalBytes(0);
    trigger();
    for (int batch = 1; batch <= 4; batch++) {
      Kit.items(10_000);
      sampler.setIntervalBytes(512 * KIB);
      int expected = batch * 10_000;
      Kit.await("the good listener keeps up", () -> good.lives.size() == expected);
      sampler.setIntervalBytes(0);
    }
    sampler.setIntervalBytes(512 * KIB);
    Profile profile = sampler.snapshot().since(before);
    gate.release(Integer.MAX_VALUE);
    List.of(throwing, busy, slow, healthy).forEach(Subscription::close);

    assertEquals(40_000, Kit.itemsOf(profile).heap().allocatedObjects().value());
    assertEquals(List.of(), Kit.arraysUnder(sampler.snapshot(), "allocateAndSnapshot").sites());
    assertEquals(0, healthy.missedSamples());
    assertTrue(throwing.failures() > 0);
    assertTrue(slow.missedSamples() > 0);
    assertTrue(Kit.counter(profile, "listenerMisses") > 0);
    blocked.counts().keySet().forEach(life -> assertTrue(life.matches("bs?[da]"), life));
  }

  private static void trigger() {
    Kit.sink = new long[1][];
  }

  private static void allocateAndSnapshot(Sampler sampler) {
    Kit.churn(MIB, KIB);
    sampler.snapshot();
  }

  public static void listenerMayLeaveFromItsOwnCall() throws InterruptedException {
    Sampler sampler = Kit.sampler(16 * KIB);
    Subscription[] self = new Subscription[1];
    Semaphore subscribed = new Semaphore(0);
    Lives lives =
        new Lives(
            sample -> {
              subscribed.acquireUninterruptibly();
              self[0].close();
              return true;
            });
    self[0] = sampler.subscribe(lives);
    subscribed.release(Integer.MAX_VALUE);
    Kit.churn(MIB, 128);
    Kit.await("the listener's thread ends", () -> lives.thread != null && !lives.thread.isAlive());
    lives.counts().keySet().forEach(life -> assertTrue(life.matches("bs?[da]"), life));
  }
}
