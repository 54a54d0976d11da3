package dev.statmem.sampler.host.jmx;

import dev.statmem.Sampler;
import dev.statmem.SamplerMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.BooleanSupplier;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/**
 * Registers the MXBean once something else has created an MBean server, as a JMX client's first
 * connection does. Creating it ourselves would slow the start, and would set up {@code
 * java.util.logging} before a host that brings its own log manager can.
 */
public final class Registration {
  private final Sampler sampler;
  private final BooleanSupplier sampling;

  // Guarded by this.
  private boolean tried;
  private boolean registered;

  public Registration(Sampler sampler, BooleanSupplier sampling) {
    this.sampler = sampler;
    this.sampling = sampling;
  }

  public synchronized void poll() throws JMException {
    if (!tried && !MBeanServerFactory.findMBeanServer(null).isEmpty()) {
      tried = true;
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(
              new SamplerBean(sampler, sampling), new ObjectName(SamplerMXBean.OBJECT_NAME));
      registered = true;
    }
  }

  public synchronized void close() throws JMException {
    tried = true;
    if (registered) {
      registered = false;
      ManagementFactory.getPlatformMBeanServer()
          .unregisterMBean(new ObjectName(SamplerMXBean.OBJECT_NAME));
    }
  }
}
