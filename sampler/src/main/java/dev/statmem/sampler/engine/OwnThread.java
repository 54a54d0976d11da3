package dev.statmem.sampler.engine;

/** A daemon thread of ours. What it allocates is never sampled, and it pins no class loader. */
public final class OwnThread extends Thread {
  public OwnThread(String name, Runnable work) {
    super(rootGroup(), work, name, 0, /* inheritThreadLocals= */ false);
    setDaemon(true);
    setContextClassLoader(null);
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
