package dev.statmem.examples.workloads;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles generated sources with javac, in memory. */
public final class JavacWorkload {
  private static final int CLASSES_PER_ROUND = 10;
  private static final String SOURCE =
      """
      import java.util.*;
      import java.util.stream.*;

      class Shop# {
        enum State { OPEN, PAID, SENT }

        record Order(int id, String customer, State state, List<Long> prices) {}

        private final Map<String, List<Order>> orders = new HashMap<>();

        void add(Order order) {
          orders.computeIfAbsent(order.customer(), name -> new ArrayList<>()).add(order);
        }

        Map<State, Long> turnover() {
          return orders.values().stream()
              .flatMap(List::stream)
              .filter(order -> order.id() > #)
              .collect(Collectors.groupingBy(Order::state, Collectors.summingLong(
                  order -> order.prices().stream().mapToLong(Long::longValue).sum())));
        }

        String describe(Order order) {
          return switch (order.state()) {
            case OPEN -> "open since " + order.id();
            case PAID, SENT -> order.customer() + " paid " + order.prices();
          };
        }
      }
      """;

  private JavacWorkload() {}

  /** Returns a checksum of the class files, which depends only on the rounds and the JDK. */
  public static long run(int rounds) {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    if (javac == null) {
      throw new IllegalStateException("This workload needs a JDK, with the module jdk.compiler.");
    }
    Checksum checksum = new CRC32();
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null)) {
      files.setLocation(StandardLocation.CLASS_PATH, List.of());
      JavaFileManager output = new SummingOutput(files, checksum);
      for (int round = 0; round < rounds; round++) {
        if (!javac.getTask(null, output, null, List.of("-proc:none"), null, sources()).call()) {
          throw new IllegalStateException("The generated sources did not compile.");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum.getValue();
  }

  private static List<JavaFileObject> sources() {
    List<JavaFileObject> sources = new ArrayList<>();
    for (int i = 0; i < CLASSES_PER_ROUND; i++) {
      String text = SOURCE.replace("#", Integer.toString(i));
      sources.add(
          new SimpleJavaFileObject(
              URI.create("memory:///Shop" + i + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
              return text;
            }
          });
    }
    return sources;
  }

  /** Feeds class files to a checksum instead of the disk. */
  private static final class SummingOutput extends ForwardingJavaFileManager<JavaFileManager> {
    private final Checksum checksum;

    SummingOutput(JavaFileManager files, Checksum checksum) {
      super(files);
      this.checksum = checksum;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
      return new SimpleJavaFileObject(URI.create("memory:///" + className), kind) {
        @Override
        public OutputStream openOutputStream() {
          return new CheckedOutputStream(OutputStream.nullOutputStream(), checksum);
        }
      };
    }
  }
}
