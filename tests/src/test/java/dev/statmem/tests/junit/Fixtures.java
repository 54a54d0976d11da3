package dev.statmem.tests.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.junit.AllocatesAtMost;
import dev.statmem.junit.AllocatesNothing;
import dev.statmem.junit.KeepsAtMost;
import dev.statmem.junit.PeaksAtMost;
import dev.statmem.junit.ProfileAllocations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests as users write them. Some fail, so only {@link Launch} runs them. */
@SuppressWarnings({"UnusedVariable", "ClassCanBeStatic"})
final class Fixtures {
  /** With its header, an array of this length takes 1 KiB. */
  static final int KIB = 1024 - 16;

  static volatile Object sink;

  private Fixtures() {}

  static void churn(int kibibytes) {
    for (int i = 0; i < kibibytes; i++) {
      sink = new byte[KIB];
    }
    sink = null;
  }

  record Point(int x) {}

  static final class Table {
    static final int[] SQUARES = {0, 1, 4, 9};

    private Table() {}
  }

  @AllocatesNothing
  static class WithinBudget {
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static final List<byte[]> KEPT = new ArrayList<>(100);
    private static final Point ONE = new Point(1);
    private static final Point SAME = new Point(1);
    private static Object lazy;

    @BeforeEach
    void setUp() {
      churn(3);
    }

    @Test
    void empty() {}

    @RepeatedTest(200)
    void firstUseOfClassesLiteralsAndLambdas(TestInfo unused) {
      IntSupplier four = () -> Table.SQUARES[2];
      assertEquals(4, four.getAsInt(), "a literal that no code has used");
      assertTrue(java.util.zip.Deflater.class.isInstance(sink) || StrictMath.max(1, 2) == 2);
      sink = java.time.Month.MAY;
      assertEquals(ONE, SAME);
    }

    @Test
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @AllocatesAtMost("2 KiB")
    void toTheByte() {
      churn(2);
    }

    @Test
    @AllocatesNothing(warmUps = 2)
    void warmedUp() {
      if (lazy == null) {
        lazy = new Object();
      }
      sink = RUNS.incrementAndGet() > 3 ? new Object() : null;
    }

    @Test
    @AllocatesAtMost("1 MB")
    @KeepsAtMost("3k")
    void keepsLittle() {
      churn(500);
      for (int i = 0; i < 3; i++) {
        KEPT.add(new byte[KIB]);
      }
    }

    @Test
    @AllocatesAtMost("101 MB")
    @KeepsAtMost("0")
    void keepsNoneOfItsHumongousArrays() {
      for (int i = 0; i < 100; i++) {
        sink = new byte[1 << 20];
      }
      sink = null;
    }

    @Nested
    class Inner {
      @Test
      void inheritsTheBudget() {}
    }
  }

  static class OverBudget {
    private static final List<Object> KEPT = new ArrayList<>(100);

    @RepeatedTest(200)
    @AllocatesNothing
    void oneObject() {
      sink = new Object();
    }

    @Test
    @AllocatesAtMost("2047")
    void oneByteOver() {
      churn(2);
    }

    @Test
    @KeepsAtMost("1 KiB")
    void keepsTooMuch() {
      churn(100);
      KEPT.add(new byte[2 * KIB + 16]);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    @AllocatesAtMost("2 KiB")
    void sized(int kibibytes) {
      churn(kibibytes);
    }

    @TestFactory
    @AllocatesNothing
    List<DynamicTest> dynamic() {
      return List.of(
          dynamicTest("empty", () -> {}),
          dynamicTest("lambda", () -> churn(1)),
          dynamicTest("reference", Sink::new));
    }

    /** Each makes a type that the JVM also makes when it links. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    @AllocatesNothing
    void lookAlikes(int kind) {
      Supplier<String> maker = String::new;
      switch (kind) {
        case 0 -> sink = new int[0];
        case 1 -> sink = new Object[0];
        case 2 -> sink = new String(new byte[0], java.nio.charset.StandardCharsets.UTF_8);
        case 3 -> sink = maker.get();
        case 4 -> sink = "number " + kind;
        case 5 -> sink = Arrays.copyOf(Table.SQUARES, 0);
        case 6 -> sink = Table.SQUARES.clone();
        default -> sink = (IntSupplier) () -> kind;
      }
    }

    @Test
    @AllocatesNothing
    void throwsItsOwn() {
      throw new IllegalStateException("mine");
    }

    @Test
    @AllocatesNothing
    void aborts() {
      assumeTrue(false);
    }

    @Test
    @AllocatesAtMost("lots")
    void badSize() {}

    @Test
    @AllocatesNothing(warmUps = -1)
    void badWarmUps() {}
  }

  static class Many {
    static final Set<Sampler> SAMPLERS = new HashSet<>();

    @AfterEach
    void noteSampler() {
      SAMPLERS.add(Statmem.current().orElseThrow());
    }

    @RepeatedTest(700)
    @AllocatesAtMost("1 KiB")
    void repeats() {
      churn(1);
    }
  }

  static class Hot {
    @RepeatedTest(20)
    @AllocatesNothing
    void loops() {
      for (int i = 0; i < 200_000; i++) {
        step(i);
      }
    }

    private static void step(int i) {
      sink = i < 0 ? "a literal that only the JIT looks at" : null;
    }
  }

  static final class Sink {
    Sink() {
      sink = this;
    }
  }

  static class Parallel {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);
    private static final ExecutorService POOL = Executors.newSingleThreadExecutor();

    @AfterAll
    static void stop() {
      POOL.shutdown();
    }

    @Test
    @AllocatesAtMost("110 KiB")
    void small() throws Exception {
      BOTH.await();
      churn(100);
      BOTH.await();
    }

    @Test
    @AllocatesAtMost("1100 KiB")
    void largeOnAnotherThread() throws Exception {
      BOTH.await();
      Statmem.propagate(POOL).submit(() -> churn(1000)).get();
      BOTH.await();
    }
  }

  @AllocatesAtMost("10 KB")
  static class HandsOff {
    private static final ExecutorService POOL =
        Executors.newSingleThreadExecutor(task -> new Thread(task, "plain-pool"));
    private static final Semaphore ASKED = new Semaphore(0);
    private static final Semaphore DONE = new Semaphore(0);

    @BeforeAll
    static void awaitWork() {
      POOL.execute(
          () -> {
            ASKED.acquireUninterruptibly();
            sink = new byte[10_000_000];
            DONE.release();
          });
    }

    @AfterAll
    static void stop() {
      POOL.shutdown();
    }

    @Test
    void unseen() {
      ASKED.release();
      DONE.acquireUninterruptibly();
    }

    @Test
    void followed() throws InterruptedException {
      Thread thread = new Thread(() -> sink = new byte[20_000]);
      thread.start();
      thread.join();
    }

    /** Each new thread allocates junk as it enters the test's region. */
    @Test
    @AllocatesAtMost("11 MB")
    void propagated() throws Exception {
      ExecutorService threads = Statmem.propagate(Executors.newFixedThreadPool(20));
      for (int i = 0; i < 20; i++) {
        threads.submit(() -> sink = new byte[500_000]).get();
      }
      threads.shutdown();
      assertTrue(threads.awaitTermination(1, TimeUnit.MINUTES));
    }
  }

  static class Plain {
    private static final List<Object> KEPT = new ArrayList<>();

    @Test
    void churns() {
      churn(8 << 10);
    }

    @Test
    void keeps() {
      for (int i = 0; i < 4 << 10; i++) {
        KEPT.add(new byte[KIB]);
      }
    }
  }

  @ProfileAllocations
  static class Profiled extends Plain {}

  static class Budgeted {
    @Test
    @AllocatesAtMost("1 MB")
    void allocates() {
      churn(1);
    }

    @Test
    @KeepsAtMost("1 MB")
    void keeps() {
      churn(1);
    }
  }

  static class Peaks {
    private static void hold(int count, int bytes) {
      byte[][] held = new byte[count][];
      sink = held;
      for (int i = 0; i < count; i++) {
        held[i] = new byte[bytes - 16];
      }
      sink = null;
    }

    @Test
    @PeaksAtMost("4 MiB")
    void holdsLittleAtATime() {
      for (int i = 0; i < 8; i++) {
        hold(48, 64 << 10);
      }
    }

    @Test
    @PeaksAtMost("4 MiB")
    void holdsTooMuchForAMoment() {
      hold(5, 1 << 20);
    }
  }
}
