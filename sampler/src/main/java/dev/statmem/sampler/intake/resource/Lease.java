package dev.statmem.sampler.intake.resource;

import dev.statmem.Resource;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Idle;
import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The handle of a virtual size. It knows the owner, weakly, because a resize may pick it anew. */
final class Lease extends WeakReference<Object> implements Resource, Unsampled {
  private static final AtomicIntegerFieldUpdater<Lease> CLOSED =
      AtomicIntegerFieldUpdater.newUpdater(Lease.class, "closed");

  final Channel channel;
  private final Resources resources;
  private final Lease shared;
  private final boolean owned;
  private final @Nullable Capture capture;

  // Swapped atomically, so that two threads that close at once release once.
  @SuppressWarnings("UnusedVariable")
  private volatile int closed;

  /** Makes the handle that a kind's unpicked acquisitions share. It is never closed. */
  Lease(Resources resources, Channel channel) {
    super(null);
    this.resources = resources;
    this.channel = channel;
    this.shared = this;
    this.owned = false;
    this.capture = null;
  }

  Lease(Lease shared, @Nullable Object owner, @Nullable Capture capture) {
    super(owner);
    this.resources = shared.resources;
    this.channel = shared.channel;
    this.shared = shared;
    this.owned = owner != null;
    this.capture = capture;
  }

  @Override
  public Resource resize(long sizeBytes) {
    Checks.notNegative(sizeBytes, "sizeBytes");
    Object owner = get();
    try {
      return release() && (owner != null || !owned)
          ? resources.take(owner, shared, sizeBytes)
          : Idle.INSTANCE;
    } catch (Throwable failure) {
      resources.counters().contain(failure);
      return Idle.INSTANCE;
    }
  }

  @Override
  public void close() {
    release();
  }

  /** Returns false if the handle was closed already. */
  private boolean release() {
    if (this == shared) {
      return true;
    }
    boolean first = CLOSED.compareAndSet(this, 0, 1);
    if (first && capture != null) {
      resources.release(capture);
    }
    return first;
  }
}
