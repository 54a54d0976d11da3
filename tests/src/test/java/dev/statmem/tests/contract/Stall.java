package dev.statmem.tests.contract;

import dev.statmem.Sampler;
import dev.statmem.sampler.aggregate.Aggregator;
import java.lang.reflect.Field;
import java.util.concurrent.Semaphore;

/** Keeps a sampler's aggregator from working until it is closed, as a starved CPU would. */
public final class Stall implements AutoCloseable {
  private final Semaphore gate = new Semaphore(0);

  public Stall(Sampler sampler) throws ReflectiveOperationException {
    Aggregator aggregator = (Aggregator) field(field(sampler, "snapshots"), "aggregator");
    Semaphore stalled = new Semaphore(0);
    Runnable stall =
        () ->
            aggregator.call(
                tables -> {
                  stalled.release();
                  gate.acquireUninterruptibly();
                  return null;
                });
    new Thread(stall).start();
    stalled.acquireUninterruptibly();
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  @Override
  public void close() {
    gate.release();
  }
}
