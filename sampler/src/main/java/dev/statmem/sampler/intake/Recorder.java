package dev.statmem.sampler.intake;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.spi.Pacer;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.shim.KnownStacks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The door that heap samples and virtual sizes share: identifies the site, and queues the sample.
 */
public final class Recorder {
  /** A weak reference may keep an object this large from being freed, so it is looked at soon. */
  static final long URGENT_BYTES = 256 << 10;

  private static final int MAX_LEFTOVERS = 128;

  final Recognizer recognizer;

  private final SampleQueue queue;
  private final SiteCache sites;
  private final StackHasher hasher;
  private final Epochs epochs;
  private final Counters counters;
  private final boolean follows;

  // Written by the aggregator; read by anyone.
  private volatile boolean listening;

  // Written by the aggregator; read by anyone. Each has a test that waits for it.
  private volatile Pacer[] pacers = new Pacer[0];

  // Any thread adds to these, without a call and so without an atomic. Two that do so at the same
  // moment may lose one reference, but none is freed twice.
  private final @Nullable Capture[] leftovers = new Capture[MAX_LEFTOVERS];
  private int nextLeftover;
  private volatile boolean hasLeftovers;

  public Recorder(
      SampleQueue queue,
      SiteCache sites,
      StackHasher hasher,
      Recognizer recognizer,
      Epochs epochs,
      Counters counters,
      boolean follows) {
    this.queue = queue;
    this.sites = sites;
    this.hasher = hasher;
    this.recognizer = recognizer;
    this.epochs = epochs;
    this.counters = counters;
    this.follows = follows;
  }

  /** Makes samples carry their thread and time, which only listeners need, or stops that. */
  public void setListening(boolean on) {
    listening = on;
    recognizer.setListening(on || pacers.length > 0);
  }

  /** Adds or removes a pacer. Only the aggregator calls it. */
  public void setPacing(Pacer pacer, boolean on) {
    List<Pacer> all = new ArrayList<>(Arrays.asList(pacers));
    all.remove(pacer);
    all.addAll(on ? List.of(pacer) : List.of());
    pacers = all.toArray(new Pacer[0]);
    setListening(listening);
  }

  void pace(RegionPath regions, long sizeBytes) {
    for (Pacer pacer : pacers) {
      pacer.sampled(regions.names(), sizeBytes);
    }
  }

  /** Returns the stack to give {@link #record} for a resource. */
  public long stackHere(@Nullable Class<?> type) {
    return recognizer.stackHere(type);
  }

  /**
   * Queues a new capture. Returns false if the queue was full and only its weight was kept.
   *
   * @param stack what the shim has made of the machine frames
   * @param referent the object or the resource's owner, which the capture must never hold strongly
   */
  public boolean record(
      Capture capture,
      long stack,
      RegionPath regions,
      @Nullable Object referent,
      @Nullable Class<?> type) {
    if ((stack & KnownStacks.URGENT) != 0) {
      queue.wake();
    }
    long key = Recognizer.keyOf(stack, regions, capture.channel());
    RawStack walked = recognizer.knows(stack, key) ? null : RawStack.capture();
    long hash = walked == null ? 0 : hasher.hash(walked);
    SiteRow site = null;
    if (hash != 0) {
      hash = StackHasher.mix(hash, System.identityHashCode(type));
      // On JDK 17 an early class may have the identity hash of one from the shared archive.
      hash = StackHasher.mix(hash, type == null ? 0 : type.getName().hashCode());
      hash = StackHasher.mix(hash, (long) regions.id() << 32 | capture.channel().id());
      site = sites.find(hash);
    }
    RawStack newStack = site == null ? walked : null;
    Origin origin = null;
    if (newStack != null || (walked != null && key != 0) || listening) {
      Thread thread = Thread.currentThread();
      origin =
          new Origin(
              hash,
              newStack,
              newStack == null ? null : type,
              regions,
              thread,
              thread.getName(),
              System.nanoTime());
    }
    Object followed = follows ? referent : null;
    capture.locate(key, site, origin);
    capture.follow(followed, epochs.current());
    try {
      if (!queue.offer(capture)) {
        lose(capture);
        return false;
      }
    } catch (StackOverflowError overflow) {
      try {
        capture.unfollow();
      } catch (StackOverflowError again) {
        leftovers[nextLeftover++ & (MAX_LEFTOVERS - 1)] = capture;
        hasLeftovers = true;
      }
      throw overflow;
    }
    if (capture.referentBytes() >= URGENT_BYTES && followed != null) {
      queue.noteLargeObject(capture.referentBytes());
    }
    return true;
  }

  /** Frees the weak references that their threads had no stack for. The aggregator calls it. */
  public void freeLeftovers() {
    if (hasLeftovers) {
      hasLeftovers = false;
      for (int i = 0; i < MAX_LEFTOVERS; i++) {
        Capture capture = leftovers[i];
        if (capture != null) {
          leftovers[i] = null;
          capture.unfollow();
        }
      }
    }
  }

  void noteFailure(Throwable failure) {
    counters.noteFromCallback(failure);
  }

  /** Keeps the weight of a sample whose detail is gone. */
  public void lose(Capture capture) {
    capture.unfollow();
    long intervalBytes = capture.intervalBytes();
    capture.channel().lost().add(capture.sizeBytes(), capture.chance(), intervalBytes);
    counters.increment(Counter.LOST_SAMPLES);
    if (intervalBytes == 0) {
      counters.increment(Counter.LOST_EXACT_SAMPLES);
    }
  }
}
