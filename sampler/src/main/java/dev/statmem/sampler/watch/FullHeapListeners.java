package dev.statmem.sampler.watch;

import dev.statmem.FullHeapListener;
import dev.statmem.Profile;
import dev.statmem.Subscription;
import dev.statmem.sampler.engine.Counters;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Those who want a profile before the heap runs out. */
final class FullHeapListeners {
  static final int MAX_LISTENERS = 16;

  private final class Handle implements Subscription {
    final boolean findHolders;
    final FullHeapListener listener;
    final AtomicLong failures = new AtomicLong();

    Handle(boolean findHolders, FullHeapListener listener) {
      this.findHolders = findHolders;
      this.listener = listener;
    }

    @Override
    public long missedSamples() {
      return 0;
    }

    @Override
    public long failures() {
      return failures.get();
    }

    @Override
    public void close() {
      handles.remove(this);
    }
  }

  private final List<Handle> handles = new CopyOnWriteArrayList<>();
  private final Counters counters;

  FullHeapListeners(Counters counters) {
    this.counters = counters;
  }

  /** Returns null if there are too many. Its callers take turns. */
  @Nullable Subscription add(boolean findHolders, FullHeapListener listener) {
    Handle handle = new Handle(findHolders, listener);
    return handles.size() < MAX_LISTENERS && handles.add(handle) ? handle : null;
  }

  /** Tells those who want holders, or the others. The profile is taken only if there is one. */
  void tell(boolean findHolders, Supplier<Profile> snapshot) {
    Profile profile = null;
    for (Handle handle : handles) {
      if (handle.findHolders == findHolders) {
        profile = profile != null ? profile : snapshot.get();
        try {
          handle.listener.onNearlyFull(profile);
        } catch (Throwable failure) {
          handle.failures.incrementAndGet();
          counters.containFromListener(failure);
        }
      }
    }
  }
}
