package dev.statmem;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Carries the submitter's regions to each task, and leaves the rest to the wrapped service. */
final class PropagatingExecutorService implements ExecutorService {
  private final ExecutorService delegate;

  PropagatingExecutorService(ExecutorService delegate) {
    this.delegate = delegate;
  }

  private record RunnableInRegions(RegionContext context, Runnable task) implements Runnable {
    @Override
    public void run() {
      try (Region unused = context.enter()) {
        task.run();
      }
    }
  }

  private record CallableInRegions<T>(RegionContext context, Callable<T> task)
      implements Callable<T> {
    @Override
    public T call() throws Exception {
      try (Region unused = context.enter()) {
        return task.call();
      }
    }
  }

  static Runnable inCurrentRegions(Runnable task) {
    return new RunnableInRegions(Statmem.capture(), Objects.requireNonNull(task, "task"));
  }

  private static <T> Callable<T> inCurrentRegions(Callable<T> task) {
    return new CallableInRegions<>(Statmem.capture(), Objects.requireNonNull(task, "task"));
  }

  private static <T> List<Callable<T>> inCurrentRegions(Collection<? extends Callable<T>> tasks) {
    List<Callable<T>> wrapped = new ArrayList<>(tasks.size());
    for (Callable<T> task : tasks) {
      wrapped.add(inCurrentRegions(task));
    }
    return wrapped;
  }

  @Override
  public void execute(Runnable task) {
    delegate.execute(inCurrentRegions(task));
  }

  @Override
  public <T> Future<T> submit(Callable<T> task) {
    return delegate.submit(inCurrentRegions(task));
  }

  @Override
  public <T> Future<T> submit(Runnable task, T result) {
    return delegate.submit(inCurrentRegions(task), result);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return delegate.submit(inCurrentRegions(task));
  }

  @Override
  public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
      throws InterruptedException {
    return delegate.invokeAll(inCurrentRegions(tasks));
  }

  @Override
  public <T> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return delegate.invokeAll(inCurrentRegions(tasks), timeout, unit);
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    return delegate.invokeAny(inCurrentRegions(tasks));
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return delegate.invokeAny(inCurrentRegions(tasks), timeout, unit);
  }

  @Override
  public void shutdown() {
    delegate.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    List<Runnable> waiting = new ArrayList<>();
    for (Runnable task : delegate.shutdownNow()) {
      waiting.add(task instanceof RunnableInRegions wrapped ? wrapped.task() : task);
    }
    return waiting;
  }

  @Override
  public boolean isShutdown() {
    return delegate.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return delegate.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return delegate.awaitTermination(timeout, unit);
  }

  /**
   * Overrides the method that JDK 19 added. Its default waits for termination, which the common
   * pool never reaches.
   */
  @SuppressWarnings("MissingOverride")
  public void close() throws Exception {
    if (delegate instanceof AutoCloseable closeable) {
      closeable.close();
    }
  }
}
