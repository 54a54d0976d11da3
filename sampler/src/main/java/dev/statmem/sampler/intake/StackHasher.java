package dev.statmem.sampler.intake;

import dev.statmem.sampler.jvm.EngineUnavailableException;
import dev.statmem.sampler.shim.Backtraces;
import dev.statmem.sampler.shim.Shim;
import org.jspecify.annotations.Nullable;

/**
 * Knows a stack again without naming its frames, by hashing the JVM's raw record of it.
 *
 * <p>That record is private and differs between JDKs, so it is treated as opaque: a chain of object
 * arrays that hold arrays of numbers and of classes. {@link #create} tries it out first.
 */
public final class StackHasher {
  private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

  /**
   * One for each frame of a chunk, and to spare. A sum of products has no chain for the processor
   * to wait on.
   */
  private static final long[] FACTORS = new long[64];

  static {
    for (int i = 0; i < FACTORS.length; i++) {
      FACTORS[i] = mix(0, mix(0, mix(0, i + 1))) | 1;
    }
  }

  private final boolean enabled;

  private StackHasher(boolean enabled) {
    this.enabled = enabled;
  }

  /** Returns a hasher, which does nothing if the shim or the expected layout is missing. */
  public static StackHasher create() {
    try {
      Shim.load();
    } catch (EngineUnavailableException noShim) {
      return new StackHasher(false);
    }
    StackHasher hasher = new StackHasher(true);
    return !RawStack.isWalked() && hasher.tellsStacksApart() ? hasher : new StackHasher(false);
  }

  /** Returns a hash of the stack, or 0 if there is none to be had. It also notes the depth. */
  long hash(RawStack stack) {
    long hash = 0;
    int depth = 0;
    Object[] chunk = enabled && Backtraces.read(stack) instanceof Object[] first ? first : null;
    while (chunk != null) {
      Object[] next = null;
      for (Object part : chunk) {
        if (part instanceof Object[] objects) {
          if (objects.length > 0 && objects[0] instanceof Class) {
            hash = mix(hash, classes(objects));
            depth += objects.length;
          } else {
            next = objects;
          }
        } else {
          hash = mix(hash, numbers(part));
        }
      }
      chunk = next;
      stack.setDepth(depth);
    }
    return hash;
  }

  static long mix(long hash, long value) {
    long mixed = (hash ^ value) * MULTIPLIER;
    return mixed ^ (mixed >>> 29);
  }

  private static long classes(Object[] classes) {
    long hash = 0;
    // The last chunk is padded with nulls.
    for (int i = 0; i < classes.length && classes[i] != null; i++) {
      hash += System.identityHashCode(classes[i]) * FACTORS[i % FACTORS.length];
    }
    return hash;
  }

  /** Takes method numbers and bytecode indexes. The longs beside them only repeat the methods. */
  private static long numbers(@Nullable Object part) {
    long hash = 0;
    if (part instanceof int[] ints) {
      for (int i = 0; i < ints.length; i++) {
        hash += ints[i] * FACTORS[i % FACTORS.length];
      }
    } else if (part instanceof short[] shorts) {
      for (int i = 0; i < shorts.length; i++) {
        hash += shorts[i] * FACTORS[i % FACTORS.length];
      }
    }
    return hash;
  }

  /** Compares stacks that are equal, and that differ in one line, method or class far down. */
  private boolean tellsStacksApart() {
    long[] hashes = new long[5];
    Probe[] probes = {new Probe(), new Probe(), new OtherProbe()};
    for (int i = 0; i < probes.length; i++) {
      hashes[i] = probes[i].first(this);
    }
    hashes[3] = probes[0].first(this);
    hashes[4] = probes[0].second(this);
    return hashes[0] != 0
        && hashes[0] == hashes[1]
        && hashes[0] != hashes[2]
        && hashes[0] != hashes[3]
        && hashes[3] != hashes[4];
  }

  private long hashBelow(int frames) {
    return frames == 0 ? hash(RawStack.capture()) : hashBelow(frames - 1);
  }

  private static class Probe {
    static final int FRAMES = 40;

    long first(StackHasher hasher) {
      return hasher.hashBelow(FRAMES);
    }

    long second(StackHasher hasher) {
      return hasher.hashBelow(FRAMES);
    }
  }

  private static final class OtherProbe extends Probe {
    @Override
    long first(StackHasher hasher) {
      return hasher.hashBelow(FRAMES);
    }
  }
}
