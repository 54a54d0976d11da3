package dev.statmem.tests.harm;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerMXBean;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.rmi.server.RMIServerSocketFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;

public final class StartScenarios {
  private StartScenarios() {}

  public static void starts() {
    assertEquals(Engine.JVMTI, Kit.fresh(Scenarios.options()).snapshot().health().engine());
  }

  static void printRefusal() {
    System.out.println(
        assertThrows(IllegalStateException.class, () -> Statmem.start(Scenarios.options()))
            .getMessage());
    assertEquals(List.of(), Kit.ownThreads());
    assertTrue(Statmem.current().isEmpty());
  }

  static void clonesAreSkippedAndCounted() {
    Sampler sampler = Kit.sampler(0);
    ArrayList<Object> original = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Kit.sink = original.clone();
    }
    Kit.items(10);
    Profile profile = sampler.snapshot();
    assertTrue(Kit.counter(profile, "skippedClones") >= 100);
    assertEquals(10, Kit.itemsOf(profile).heap().allocatedObjects().value());
  }

  static void twoLoadersTakeTurns() throws Exception {
    WeakReference<Object> other = runInAnotherLoader();
    Kit.await(
        "the other loader is collected",
        () -> {
          Statmem.current().orElseThrow().snapshotAfterGc();
          return other.refersTo(null);
        });
    Sampler sampler = Kit.sampler(0);
    Kit.items(10);
    assertEquals(10, Kit.itemsOf(sampler.snapshot()).heap().allocatedObjects().value());
    sampler.close();
  }

  private static WeakReference<Object> runInAnotherLoader() throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(new File(entry).toURI().toURL());
    }
    try (URLClassLoader loader =
            new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
        Sampler first = Statmem.start(Scenarios.options())) {
      var starts = loader.loadClass(StartScenarios.class.getName()).getMethod("starts");
      Throwable refusal =
          assertThrows(InvocationTargetException.class, () -> starts.invoke(null)).getCause();
      assertTrue(refusal.getMessage().contains("second copy"), refusal::toString);
      first.close();
      starts.invoke(null);
      var current =
          (Optional<?>) loader.loadClass(Statmem.class.getName()).getMethod("current").invoke(null);
      ((AutoCloseable) current.orElseThrow()).close();
      Kit.sampler(512 * KIB);
      return new WeakReference<>(loader);
    }
  }

  /** Counting their past would add one 512 KiB sample for each thread: 50 MiB. */
  static void olderThreadsAddNothingFromBefore() throws Exception {
    int threads = 100;
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    CyclicBarrier together = new CyclicBarrier(threads + 1);
    for (int i = 0; i < threads; i++) {
      var unused =
          pool.submit(
              () -> {
                Kit.churn(4 * MIB, 256);
                together.await();
                together.await();
                Kit.churn(16 * KIB, 256);
                Kit.churn(64 * KIB, 64 * KIB);
                return together.await();
              });
    }
    together.await();
    System.gc();
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      together.await();
      together.await();
      // 8 MiB were allocated, with a sigma of 2 MiB.
      assertTrue(Kit.arrays(sampler.snapshot()).heap().allocatedBytes().value() < 22 * MIB);
    }
    pool.shutdown();
  }

  @SuppressWarnings("BanJNDI") // It connects to its own server, on loopback.
  static void jmxClientTunesTheRate() throws Exception {
    Sampler sampler = Kit.fresh(Scenarios.options());
    System.setProperty("java.rmi.server.hostname", "127.0.0.1");
    MBeanServer platform = ManagementFactory.getPlatformMBeanServer();
    RMIServerSocketFactory loopback =
        port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    JMXConnectorServer server =
        JMXConnectorServerFactory.newJMXConnectorServer(
            new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
            Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, loopback),
            platform);
    server.start();
    ObjectName name = new ObjectName(SamplerMXBean.OBJECT_NAME);
    Kit.await("the bean is registered", () -> platform.isRegistered(name));
    try (JMXConnector client = JMXConnectorFactory.connect(server.getAddress())) {
      SamplerMXBean bean =
          JMX.newMXBeanProxy(client.getMBeanServerConnection(), name, SamplerMXBean.class);
      bean.setIntervalBytes(64 * KIB);
      assertEquals(64 * KIB, sampler.intervalBytes());
      assertThrows(IllegalArgumentException.class, () -> bean.setIntervalBytes(-1));
      Kit.churn(64 * MIB, 256);
      bean.pause();
      assertTrue(bean.isPaused());
      long allocatedBytes = bean.getAllocatedBytes();
      Kit.churn(64 * MIB, 256);
      assertEquals(
          sampler.snapshot().heap().allocatedBytes().value(), (double) allocatedBytes, MIB);
      assertTrue(allocatedBytes > 32 * MIB);
      assertEquals("JVMTI", bean.getEngine());
      assertTrue(bean.getCounters().get("followedSamples") > 0);
      bean.resume();
      assertFalse(bean.isPaused());
    }
    server.stop();
    sampler.close();
    assertFalse(platform.isRegistered(name));
  }
}
