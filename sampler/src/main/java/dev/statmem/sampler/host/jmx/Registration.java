package dev.statmem.sampler.host.jmx;

import dev.statmem.SamplerMXBean;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Registers the MXBean once something else has created an MBean server, as a JMX client's first
 * connection does. Creating it ourselves would slow the start, and would set up {@code
 * java.util.logging} before a host that brings its own log manager can.
 *
 * <p>The server calls the program's listeners on the registering thread, and they may do anything,
 * so no lock of ours is held meanwhile.
 */
public final class Registration implements AutoCloseable {
  private static final long CLOSE_MILLIS = 2_000;

  private final SamplerServices sampler;
  private final Counters counters;
  private final AtomicBoolean tried = new AtomicBoolean();
  private final AtomicBoolean registered = new AtomicBoolean();
  private volatile @Nullable OwnThread thread;
  private volatile boolean closed;

  public Registration(SamplerServices sampler, Counters counters) {
    this.sampler = sampler;
    this.counters = counters;
  }

  /** Registers on this thread, if there is a server by now. */
  public void registerIfDue() {
    if (claim()) {
      register();
    }
  }

  /** Registers on a new thread, if there is a server by now. */
  public void registerSoonIfDue() {
    if (claim()) {
      OwnThread started = OwnThread.create("statmem-jmx", this::register);
      thread = started;
      started.start();
    }
  }

  private boolean claim() {
    try {
      return !tried.get()
          && !MBeanServerFactory.findMBeanServer(null).isEmpty()
          && !tried.getAndSet(true);
    } catch (SecurityException failure) {
      tried.set(true);
      counters.contain(failure);
      return false;
    }
  }

  private void register() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(new SamplerBean(sampler), new ObjectName(SamplerMXBean.OBJECT_NAME));
      registered.set(true);
      // Read after that write: either this sees the close, or the close sees the bean.
      if (closed) {
        unregister();
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    }
  }

  private void unregister() throws JMException {
    if (registered.getAndSet(false)) {
      ManagementFactory.getPlatformMBeanServer()
          .unregisterMBean(new ObjectName(SamplerMXBean.OBJECT_NAME));
    }
  }

  @Override
  public void close() throws JMException {
    tried.set(true);
    closed = true;
    OwnThread registering = thread;
    if (registering != null) {
      registering.awaitEnd(CLOSE_MILLIS);
    }
    unregister();
  }
}
