package dev.statmem.export.jfr;

import dev.statmem.Frame;
import dev.statmem.export.common.FrameNumbers;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.SiteKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The constant pools that a recording's events refer to. Keys count from 1, since 0 means none. */
final class Pools {
  private static final int CHECKPOINT_EVENT = 1;

  /** A profile doesn't know how a frame ran. This is the JDK's key for compiled code. */
  private static final int FRAME_TYPE = 1;

  private static final Map<String, String> PRIMITIVES =
      Map.of(
          "boolean", "Z", "byte", "B", "char", "C", "short", "S", "int", "I", "long", "J", "float",
          "F", "double", "D");

  private static final class Pool {
    final Bytes entries = new Bytes();
    final Map<Object, Integer> keys = new HashMap<>();
    int count;

    /** Begins an entry, and returns its key. */
    int add() {
      entries.number(++count);
      return count;
    }

    /** The writer must add nothing to this same pool. */
    int intern(Object value, BiConsumer<Bytes, Integer> writer) {
      Integer key = keys.get(value);
      if (key == null) {
        key = add();
        keys.put(value, key);
        writer.accept(entries, key);
      }
      return key;
    }
  }

  private final Map<JfrType, Pool> pools = new EnumMap<>(JfrType.class);

  /** For each distinct frame its method's key, and then its line. */
  private int[] frames = new int[1024];

  private int frameCount;
  private final FrameNumbers frameNumbers = new FrameNumbers(this::addFrame);

  Pools() {
    pool(JfrType.FRAME_TYPE).intern(FRAME_TYPE, (out, key) -> out.text("JIT compiled"));
  }

  private Pool pool(JfrType type) {
    return pools.computeIfAbsent(type, unused -> new Pool());
  }

  /** A profile has no threads. Regions take their place, since every viewer can group by those. */
  int thread(List<String> regions) {
    return pool(JfrType.THREAD)
        .intern(
            regions,
            (out, key) -> {
              String name =
                  regions.isEmpty() ? "(no region)" : Names.printable(String.join(" > ", regions));
              out.text(name).number(key).text(name).number(key);
            });
  }

  int stack(SiteKey site) {
    int[] numbers = frameNumbers.of(site.stack());
    Pool stacks = pool(JfrType.STACK);
    int key = stacks.add();
    stacks.entries.number(site.truncated() ? 1 : 0).number(numbers.length);
    for (int number : numbers) {
      stacks
          .entries
          .number(frames[2 * number])
          .number(frames[2 * number + 1])
          .number(0)
          .number(FRAME_TYPE);
    }
    return key;
  }

  private int addFrame(Frame frame) {
    if (2 * frameCount == frames.length) {
      frames = Arrays.copyOf(frames, 2 * frames.length);
    }
    frames[2 * frameCount] =
        pool(JfrType.METHOD)
            .intern(
                Names.function(frame),
                (out, key) ->
                    out.number(type(frame.className()))
                        .number(symbol(frame.methodName()))
                        .number(symbol("()V"))
                        .number(0)
                        .number(0));
    frames[2 * frameCount + 1] = Math.max(0, frame.lineNumber());
    return frameCount++;
  }

  int type(String name) {
    return pool(JfrType.CLASS)
        .intern(
            name,
            (out, key) ->
                out.number(0)
                    .number(symbol(internal(name)))
                    .number(packageOf(name))
                    .number(0)
                    .number(0));
  }

  private int packageOf(String className) {
    String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    return pool(JfrType.PACKAGE).intern(name, (out, key) -> out.number(symbol(internal(name))));
  }

  /** Turns {@code java.lang.String[]} into {@code [Ljava/lang/String;}. */
  private static String internal(String name) {
    String element = name.replace("[]", "").replace('.', '/');
    int dimensions = (name.length() - element.length()) / 2;
    return dimensions == 0
        ? element
        : "[".repeat(dimensions) + PRIMITIVES.getOrDefault(element, "L" + element + ";");
  }

  private int symbol(String text) {
    return pool(JfrType.SYMBOL).intern(text, (out, key) -> out.text(Names.printable(text)));
  }

  /** Returns the parts of the one event that holds them all. */
  List<Bytes> event() {
    // Its start and duration, the distance to an earlier one, and its flags.
    Bytes head = new Bytes().number(CHECKPOINT_EVENT).number(0).number(0).number(0).number(0);
    List<Bytes> parts = new ArrayList<>(List.of(head.number(pools.size())));
    pools.forEach(
        (type, pool) -> {
          parts.add(new Bytes().number(type.id).number(pool.count));
          parts.add(pool.entries);
        });
    return parts;
  }
}
