package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.tests.bytecode.TestEngine.Offer;
import dev.statmem.tests.bytecode.TestEngine.Work;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatException;
import java.lang.invoke.StringConcatFactory;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** At interval 0 each way to allocate must add up to the JVM's own count, to the byte. */
public final class CountingScenarios {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int COUNT = 1_000;

  /** Enough calls for C2, whose intrinsics replace some of the JDK's woven methods. */
  private static final int COMPILING_CALLS = 20_000;

  static volatile Object kept;
  static volatile int three = 3;

  private CountingScenarios() {}

  static class Plain implements Cloneable {
    final Object part;

    Plain() {
      this(null);
    }

    Plain(Object part) {
      this.part = part;
    }

    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static class Overriding extends Plain {
    Overriding() {
      super(new Plain(three > 0 ? new Plain() : null));
    }

    @Override
    public Object clone() throws CloneNotSupportedException {
      return super.clone();
    }
  }

  static final class OverridingTwice extends Overriding {
    @Override
    public OverridingTwice clone() throws CloneNotSupportedException {
      return (OverridingTwice) super.clone();
    }
  }

  record Wide(long number, Object text, double share) {}

  @SuppressWarnings("UnnecessaryStringBuilder") // C2 fuses such chains.
  private static Map<String, Work> ways() throws ReflectiveOperationException {
    Constructor<Plain> constructor = Plain.class.getDeclaredConstructor();
    MethodHandle handle =
        MethodHandles.lookup().findConstructor(Plain.class, MethodType.methodType(void.class));
    Supplier<Plain> reference = Plain::new;
    Plain plain = new Plain();
    Plain overriding = new Overriding();
    Plain twice = new OverridingTwice();
    String[] words = {"a", "b", "c"};
    char[] greek = {'α', 'β', 'γ'};
    BigInteger large = BigInteger.TEN.pow(100);
    BigInteger other = large.add(BigInteger.ONE);
    HashMap<String, String> map = new HashMap<>(Map.of("key", "value"));
    Map<String, Work> ways = new LinkedHashMap<>();
    ways.put("new", () -> kept = new Plain());
    ways.put("new in super(...)", () -> kept = new Overriding());
    ways.put("branching arguments", () -> kept = new Wide(three, three > 0 ? new Plain() : "", 1));
    ways.put("wide arguments", () -> kept = new Wide((long) three << 2, words, three % 0.5));
    ways.put("primitive arrays", () -> kept = new Object[] {new byte[three], new long[three]});
    ways.put("nested arrays", () -> kept = new int[three][2][5]);
    ways.put("partly nested arrays", () -> kept = new String[three][2][]);
    ways.put("array clone", () -> kept = words.clone());
    ways.put("inherited clone", () -> kept = plain.copy());
    ways.put("overridden clone", () -> kept = overriding.copy());
    ways.put("twice overridden clone", () -> kept = twice.copy());
    ways.put("JDK clone", () -> kept = map.clone());
    ways.put("Array.newInstance", () -> kept = Array.newInstance(String.class, three));
    ways.put("nested Array.newInstance", () -> kept = Array.newInstance(int.class, three, 2));
    ways.put("Constructor.newInstance", () -> kept = constructor.newInstance());
    ways.put("constructor handle", () -> kept = (Plain) handle.invokeExact());
    ways.put("constructor reference", () -> kept = reference.get());
    ways.put("capturing lambda", () -> kept = (IntSupplier) words[0]::length);
    ways.put("copyOf", () -> kept = Arrays.copyOf(words, 9));
    ways.put("copyOfRange", () -> kept = Arrays.copyOfRange(words, 1, three));
    ways.put("toArray", () -> kept = new ArrayList<>(Arrays.asList(words)).toArray(new String[0]));
    ways.put(
        "StringBuilder", () -> kept = new StringBuilder().append("n").append(three).toString());
    ways.put("String.concat", () -> kept = words[0].concat(words[1]));
    ways.put("UTF-16 string", () -> kept = new String(greek));
    ways.put("boxing", () -> kept = three + 1_000L);
    ways.put("BigInteger", () -> kept = large.multiply(other));
    ways.put("indy concatenation", indyConcatenation());
    return ways;
  }

  /** This project compiles concatenation to StringBuilder, so the JDK is asked directly. */
  private static Work indyConcatenation() {
    try {
      MethodType type = MethodType.methodType(String.class, int.class, String.class, long.class);
      MethodHandle concat =
          StringConcatFactory.makeConcat(MethodHandles.lookup(), "concat", type).getTarget();
      return () -> kept = (String) concat.invokeExact(three, "text", 5L);
    } catch (StringConcatException e) {
      throw new AssertionError(e);
    }
  }

  public static void everyWayToAllocateMatchesTheJvmsCount() throws Throwable {
    TestEngine.ENGINE.primeCurrentThread();
    Map<String, Work> ways = ways();
    // Past reflection's inflation and the customising of method handles, which define classes.
    for (int calls : new int[] {200, COMPILING_CALLS}) {
      for (Work work : ways.values()) {
        repeat(calls, work);
      }
      assertAll(
          ways.entrySet().stream()
              .map(way -> () -> assertExact(way.getKey() + " after " + calls, way.getValue())));
    }
  }

  private static void assertExact(String name, Work work) {
    Thread caller = Thread.currentThread();
    long[] offeredBytes = {0};
    long[] jvmBytes = {0};
    TestEngine.run(
        0,
        (object, type, size, interval) ->
            offeredBytes[0] += Thread.currentThread().equals(caller) ? size : 0,
        () -> {
          jvmBytes[0] = -THREADS.getCurrentThreadAllocatedBytes();
          offeredBytes[0] = 0;
          repeat(COUNT, work);
          jvmBytes[0] += THREADS.getCurrentThreadAllocatedBytes();
        });
    assertTrue(offeredBytes[0] >= 8 * COUNT, name);
    // A compilation makes the thread resolve a few strings. One lost object a call is 8,000 bytes.
    assertEquals((double) jvmBytes[0], (double) offeredBytes[0], 4 * COUNT, name);
    assertEquals(0, offeredBytes[0] % COUNT, name);
  }

  private static void repeat(int calls, Work work) throws Throwable {
    for (int i = 0; i < calls; i++) {
      work.run();
    }
  }

  public static void aThousandObjectsAreAThousandOffers() {
    assertEquals(
        COUNT, TestEngine.count(Plain.class, () -> repeat(COUNT, () -> kept = new Plain())));
  }

  public static void anObjectBelongsToTheLineOfItsNew() {
    int[] lines = new int[2];
    List<Offer> offers =
        TestEngine.offers(
            () -> {
              lines[0] = line() + 1;
              kept =
                  new Wide(
                      line(), // Each argument starts a line of its own.
                      String.valueOf(three),
                      line());
              lines[1] = line();
            });
    Offer wide = offers.stream().filter(o -> o.type() == Wide.class).findFirst().orElseThrow();
    assertEquals(lines[0], wide.site().getLineNumber());
    assertEquals(lines[0] + 5, lines[1], "The program's own line numbers moved");
  }

  private static int line() {
    return new Throwable().getStackTrace()[1].getLineNumber();
  }
}
