package dev.statmem.spring;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Statmem;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Fuseable;
import reactor.core.Scannable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Stands between two of Reactor's operators, and passes each signal on inside a request's regions.
 * It refuses fusion, with which one operator would run the other past it.
 */
final class SignalsInRegion<T>
    implements CoreSubscriber<T>, Fuseable.QueueSubscription<T>, Scannable {
  private final CoreSubscriber<? super T> next;
  private final Supplier<RegionContext> regions;

  // Reactive Streams orders onSubscribe before all that reads it.
  private Subscription source = Operators.emptySubscription();

  SignalsInRegion(CoreSubscriber<? super T> next, Supplier<RegionContext> regions) {
    this.next = next;
    this.regions = regions;
  }

  private @Nullable Region enter() {
    RegionContext wanted = regions.get();
    return wanted.equals(Statmem.capture()) ? null : wanted.enter();
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    source = subscription;
    try (Region unused = enter()) {
      next.onSubscribe(this);
    }
  }

  @Override
  public void onNext(T value) {
    try (Region unused = enter()) {
      next.onNext(value);
    }
  }

  @Override
  public void onError(Throwable failure) {
    try (Region unused = enter()) {
      next.onError(failure);
    }
  }

  @Override
  public void onComplete() {
    try (Region unused = enter()) {
      next.onComplete();
    }
  }

  @Override
  public void request(long count) {
    try (Region unused = enter()) {
      source.request(count);
    }
  }

  @Override
  public void cancel() {
    source.cancel();
  }

  @Override
  public Context currentContext() {
    return next.currentContext();
  }

  @Override
  @SuppressWarnings("rawtypes") // As Scannable declares it.
  public @Nullable Object scanUnsafe(Attr key) {
    return key == Attr.PARENT ? source : key == Attr.ACTUAL ? next : null;
  }

  @Override
  public int requestFusion(int mode) {
    return Fuseable.NONE;
  }

  @Override
  public @Nullable T poll() {
    return null;
  }

  @Override
  public int size() {
    return 0;
  }

  @Override
  public boolean isEmpty() {
    return true;
  }

  @Override
  public void clear() {}
}
