package dev.statmem.tests.watch;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A program that knows nothing of Statmem. It leaks some megabytes a second in the way that its
 * first argument names, or with a second argument does not, until its input has something to read.
 */
public final class Leaky {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final ArrayNode AUDIT = MAPPER.createArrayNode();
  private static final ThreadLocal<Map<Long, StringBuilder>> BUILDERS =
      ThreadLocal.withInitial(HashMap::new);
  private static final StringWriter EXPORT = new StringWriter();
  private static final Deque<Object> CACHE = new ArrayDeque<>();
  private static final List<byte[]> CATALOGUE = new ArrayList<>();
  private static final String EVENT = "{\"text\":\"" + "x".repeat(2_000) + "\"}";

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object garbage;

  private Leaky() {}

  public static void main(String[] args) throws Exception {
    boolean cured = args.length > 1;
    while (args[0].equals("crowded") && CATALOGUE.size() < 10_000) {
      CATALOGUE.add(new byte[10_000]);
    }
    for (long id = 0; id % 20 != 0 || System.in.available() == 0; id++) {
      switch (args[0]) {
        case "tree", "crowded" -> tree(cured);
        case "local" -> local(cured ? id % 100 : id);
        case "buffer" -> buffer(cured);
        case "soft" -> CACHE.add(new SoftReference<>(new byte[2_000]));
        default -> throw new IllegalArgumentException(args[0]);
      }
      garbage = new byte[10_000];
      if (id % 20 == 0) {
        Thread.sleep(10);
      }
    }
  }

  private static void tree(boolean cured) throws IOException {
    AUDIT.add(MAPPER.readTree(EVENT));
    if (cured && AUDIT.size() > 1_000) {
      AUDIT.remove(0);
    }
  }

  private static void local(long key) {
    BUILDERS.get().put(key, new StringBuilder(2_000));
  }

  private static void buffer(boolean cured) {
    EXPORT.write(EVENT);
    if (cured) {
      EXPORT.getBuffer().setLength(0);
    }
  }
}
