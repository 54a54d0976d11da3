package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.holders.PathScenarios.Box;
import dev.statmem.tests.holders.PathScenarios.Roots;
import dev.statmem.tests.holders.Targets.Result;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What class loaders, pools' threads and their frames hold. */
public final class OwnerScenarios {
  private static final ThreadLocal<List<Object>> BUFFER = ThreadLocal.withInitial(ArrayList::new);

  private OwnerScenarios() {}

  public static final class PluginHandler extends Handler {
    @Override
    public void publish(LogRecord record) {}

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }

  public static final class Plugin implements Consumer<Object> {
    static final List<Object> CACHE = new ArrayList<>();

    @Override
    public void accept(Object content) {
      CACHE.add(content);
    }
  }

  /** Has its own copies of the two classes above. */
  static final class PluginLoader extends ClassLoader {
    PluginLoader() {
      super(null);
    }

    @SuppressWarnings("unchecked")
    <T> T create(Class<T> type, Class<?> template) throws Exception {
      return (T) loadClass(template.getName()).getConstructor().newInstance();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static PluginLoader deploy(Object content) throws Exception {
    PluginLoader loader = new PluginLoader();
    loader.create(Consumer.class, Plugin.class).accept(content);
    return loader;
  }

  public static void aLogHandlerKeepsEachLoader() throws Exception {
    Targets targets = new Targets();
    for (int redeploy = 0; redeploy < 10; redeploy++) {
      Logger.getLogger("")
          .addHandler(deploy(targets.at("")).create(Handler.class, PluginHandler.class));
    }
    Result result = targets.search(Targets.NO_HURRY, Targets.DEFAULT_BYTES);
    assertEquals(10, result.paths().size());
    for (int i = 0; i < 10; i++) {
      String path = Targets.text(result.paths().get(i));
      assertTrue(
          path.matches(
              "static .*RootLogger.*handlers -> CopyOnWriteArrayList -> class PluginHandler"
                  + " -> loader PluginLoader -> static Plugin.CACHE -> ArrayList"),
          path);
    }
  }

  public static void aLoaderIsHeldByAFieldOrALocal() throws Exception {
    Targets targets = new Targets();
    String rest = " -> loader PluginLoader -> static Plugin.CACHE -> ArrayList";
    Roots.first = new Box(deploy(targets.at("static Roots.first -> Box.content" + rest)));
    PluginLoader local =
        deploy(targets.at("local in OwnerScenarios.aLoaderIsHeldByAFieldOrALocal" + rest));
    targets.check();
    Reference.reachabilityFence(local);
  }

  private static final ClassValue<List<Object>> NOTES =
      new ClassValue<>() {
        @Override
        protected List<Object> computeValue(Class<?> type) {
          return new ArrayList<>();
        }
      };

  /** The JVM's walk doesn't report the field of a {@code Class} that holds these. */
  public static void aClassHoldsItsClassValues() throws Exception {
    Targets targets = new Targets();
    String rest =
        " -> ClassValue$ClassValueMap.cacheArray -> ClassValue$Entry[]"
            + " -> ClassValue$Entry.value -> ArrayList";
    PluginLoader loader = deploy("");
    NOTES
        .get(loader.loadClass(Plugin.class.getName()))
        .add(targets.at("static Roots.first -> loader PluginLoader -> class Plugin" + rest));
    NOTES.get(Service.class).add(targets.at("class Service" + rest));
    Roots.first = loader;
    loader = null;
    targets.check();
  }

  record Closer(Object handle) implements Runnable {
    @Override
    public void run() {}
  }

  private static final Cleaner CLEANER = Cleaner.create();

  /**
   * The JDK's list is nearer to a root, but only an action that holds its object stays for good.
   */
  public static void whatACleanerHoldsBelongsToItsObject() {
    Targets targets = new Targets();
    List<Object> owners = new ArrayList<>();
    String action = "CleanerImpl$PhantomCleanableRef.action -> Closer.handle";
    for (int i = 0; i < 50; i++) {
      owners.add(new Box(null));
      String path = "local in OwnerScenarios.whatACleanerHoldsBelongsToItsObject -> ArrayList";
      CLEANER.register(
          owners.get(i), new Closer(targets.at(path + " -> (its cleaner) -> " + action)));
    }
    targets.check();
    Reference.reachabilityFence(owners);

    Targets stuck = new Targets();
    registerForGood(stuck);
    String path =
        Targets.text(stuck.search(Targets.NO_HURRY, Targets.DEFAULT_BYTES).paths().get(0));
    assertEquals("cleaner -> " + action, path);
  }

  private static void registerForGood(Targets targets) {
    Object self = targets.at("");
    CLEANER.register(self, new Closer(self));
  }

  static final class Service {
    @SuppressWarnings("ThreadLocalUsage") // Programs do this.
    final ThreadLocal<Object> context = new ThreadLocal<>();
  }

  public static void aPoolsThreadLocalsAreNamedByTheirFields() throws Exception {
    Targets targets = new Targets(10_000_000);
    Service service = new Service();
    Roots.first = service;
    List<ThreadLocal<Object>> others = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      others.add(ThreadLocal.withInitial(ArrayList::new));
    }
    Roots.second = others;
    String start = "thread \"worker-*\" -> Thread.threadLocals -> ThreadLocal in ";
    try (Parked pool =
        new Parked(
            200,
            /* depth= */ 0,
            () -> {
              others.forEach(ThreadLocal::get);
              synchronized (targets) {
                BUFFER.get().add(targets.at(start + "static OwnerScenarios.BUFFER -> ArrayList"));
                service.context.set(targets.at(start + "Service.context"));
              }
            })) {
      targets.check();
    }
  }

  public static void framesThatDoNotFitTheBudgetAreLeftAloneAndThatIsSaid() throws Exception {
    Targets targets = new Targets();
    Roots.first = targets.at("");
    byte[] local = targets.at("");
    try (Parked pool = new Parked(200, /* depth= */ 100, () -> {})) {
      Result result = targets.search(Targets.NO_HURRY, 64 << 20);
      assertEquals("static Roots.first", Targets.text(result.paths().get(0)));
      assertEquals(Targets.NONE, Targets.text(result.paths().get(1)));
      assertTrue(result.whyMissing().contains("frames would not fit"), result.toString());
      result = targets.search(Targets.NO_HURRY, 1 << 30);
      assertTrue(Targets.text(result.paths().get(1)).startsWith("local in "), result.toString());
    }
    Reference.reachabilityFence(local);
  }

  /** At 3 ns a slot, and twice that for a margin, no machine admits this array in the time. */
  public static void anArrayThatCannotBePassedInTimeIsLeftOut() {
    Targets targets = new Targets();
    Object[] nulls = new Object[60_000_000];
    nulls[0] = targets.at("");
    Roots.first = nulls;
    Result result = targets.search(Duration.ofMillis(300), Targets.DEFAULT_BYTES);
    Roots.first = null;
    assertEquals(0, result.paths().size());
    assertTrue(result.notes().get(0).contains("300 ms of pause"), result.toString());
  }

  /** Threads that do some work, and then wait some frames deep. */
  private static final class Parked implements AutoCloseable {
    private final List<Thread> threads = new ArrayList<>();
    private final CountDownLatch ready;
    private volatile boolean closed;

    Parked(int count, int depth, Runnable work) throws InterruptedException {
      ready = new CountDownLatch(count);
      for (int i = 0; i < count; i++) {
        threads.add(new Thread(() -> descend(depth, work), "worker-" + i));
      }
      threads.forEach(Thread::start);
      ready.await();
    }

    private void descend(int depth, Runnable work) {
      if (depth > 0) {
        descend(depth - 1, work);
        return;
      }
      work.run();
      ready.countDown();
      while (!closed) {
        LockSupport.park();
      }
    }

    @Override
    public void close() {
      closed = true;
      threads.forEach(LockSupport::unpark);
    }
  }
}
