package dev.statmem.agent.launch;

import dev.statmem.agent.weave.Hooks;
import dev.statmem.sampler.spi.AgentSupport;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs the agent's last work. Frameworks let go of everything in their shutdown hooks, so those
 * wait until the work has seen the heap, or for a limited time. The rest of it then runs beside
 * them.
 */
final class Exit {
  private final long limitMillis;
  private final Consumer<Runnable> work;
  private final Thread worker = AgentSupport.newUnsampledThread("statmem-exit", this::doWork);

  // Guarded by this. A latch would allocate on the exiting thread, which is still sampled.
  private boolean heapSeen;

  private volatile boolean begun;

  private Exit(Duration limit, Consumer<Runnable> work) {
    this.limitMillis = TimeUnit.MILLISECONDS.convert(limit);
    this.work = work;
  }

  /**
   * @param work is given what lets the program's hooks go on
   */
  static void install(Hooks hooks, Notes notes, Duration limit, Consumer<Runnable> work) {
    // Loads what that needs, while there is metaspace.
    AgentSupport.borrowMetaspace();
    AgentSupport.returnMetaspace();
    Exit exit = new Exit(limit, work);
    Runtime.getRuntime()
        .addShutdownHook(AgentSupport.newUnsampledThread("statmem-hook", exit::awaitWork));
    if (!hooks.runBeforeShutdownHooks(exit::holdHooks)) {
      notes.add("On this JDK the last profile is taken while the program's shutdown hooks run.");
    }
  }

  private void doWork() {
    AgentSupport.borrowMetaspaceAnew();
    try {
      work.accept(this::noteHeapSeen);
    } finally {
      AgentSupport.returnMetaspace();
      noteHeapSeen();
    }
  }

  private synchronized void noteHeapSeen() {
    heapSeen = true;
    notifyAll();
  }

  /** Both callers are part of the JDK's one shutdown, and come one after the other. */
  private void begin() {
    if (!begun) {
      begun = true;
      try {
        worker.start();
      } catch (OutOfMemoryError noThread) {
        doWork();
      }
    }
  }

  private synchronized void holdHooks() {
    begin();
    long startNanos = System.nanoTime();
    boolean interrupted = false;
    for (long left = limitMillis;
        !heapSeen && left > 0;
        left = limitMillis - (System.nanoTime() - startNanos) / 1_000_000) {
      try {
        wait(left);
      } catch (InterruptedException e) {
        interrupted = true; // That is not meant for this wait.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @SuppressWarnings("ThreadJoinLoop") // It is such a loop.
  private void awaitWork() {
    begin();
    while (true) {
      try {
        worker.join();
        return;
      } catch (InterruptedException e) {
        // A hook of the program's may interrupt every thread, and the JVM halts when this one ends.
      }
    }
  }
}
