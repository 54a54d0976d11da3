package dev.statmem.sampler.intake.resource;

import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Releases;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds a picked block by its address or its buffer, without a lock and without allocating.
 *
 * <p>A block enters only at the head of its chain, and a link changes only so as to skip blocks
 * that are over. Racing threads can therefore bring back a block that is over, but never lose one
 * that is not. A sample that the aggregator has thinned away is over too, so the cap on followed
 * samples keeps the chains short.
 */
final class BlockTable {
  /** Chains hold 4 blocks on average when the most samples are followed. */
  static final int MAX_CHAIN = 64;

  private static final int MIN_BUCKETS = 1 << 10;
  private static final int MAX_BUCKETS = 1 << 18;

  /** One picked block. Its key is an address, or the identity hash of its buffer. */
  static final class Block implements AutoCloseable, Unsampled {
    private final long key;
    private final @Nullable WeakReference<Object> buffer;
    private final Capture capture;
    private final Releases releases;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile @Nullable Block next;

    Block(long key, @Nullable Object buffer, Capture capture, Releases releases) {
      this.key = key;
      this.buffer = buffer == null ? null : new WeakReference<>(buffer);
      this.capture = capture;
      this.releases = releases;
    }

    private boolean isOver() {
      return capture.isOver() || (buffer != null && buffer.refersTo(null));
    }

    private boolean is(long otherKey, @Nullable Object otherBuffer) {
      return key == otherKey
          && (buffer == null ? otherBuffer == null : buffer.refersTo(otherBuffer))
          && !isOver();
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        releases.add(capture);
      }
    }
  }

  private final AtomicReferenceArray<@Nullable Block> buckets;

  BlockTable(int maxLiveSamples) {
    int wanted = Integer.highestOneBit(maxLiveSamples / 4);
    buckets = new AtomicReferenceArray<>(Math.max(MIN_BUCKETS, Math.min(MAX_BUCKETS, wanted)));
  }

  @Nullable Block find(long key, @Nullable Object buffer) {
    Block block = buckets.get(bucket(key));
    while (block != null && !block.is(key, buffer)) {
      block = block.next;
    }
    return block;
  }

  void add(Block block) {
    int bucket = bucket(block.key);
    Block head;
    do {
      head = buckets.get(bucket);
      block.next = head;
    } while (!buckets.compareAndSet(bucket, head, block));
  }

  /** Unlinks the blocks that are over from a key's chain, and returns how many are left. */
  int tidy(long key) {
    int bucket = bucket(key);
    Block head = buckets.get(bucket);
    while (head != null && head.isOver()) {
      buckets.compareAndSet(bucket, head, head.next);
      head = buckets.get(bucket);
    }
    int length = 0;
    for (Block block = head; block != null; length++) {
      Block next = block.next;
      while (next != null && next.isOver()) {
        next = next.next;
        block.next = next;
      }
      block = next;
    }
    return length;
  }

  private int bucket(long key) {
    return (int) ((key * 0x9e3779b97f4a7c15L) >>> 40) & (buckets.length() - 1);
  }
}
