package dev.statmem.tests.attach;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Base64;
import java.util.Set;
import java.util.TreeSet;

/** An agent of the test's own, which writes down what Statmem has left in a JVM. */
public final class Witness {
  private Witness() {}

  /** Takes the file to write: a line for each of its threads, and for some class files. */
  public static void agentmain(String file, Instrumentation instrumentation) throws Exception {
    Set<String> found = new TreeSet<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("statmem")) {
        found.add("thread " + thread.getName());
      }
    }
    Thread caller = Thread.currentThread();
    // This transformer comes after any of Statmem's, so it sees what those still weave.
    ClassFileTransformer reader =
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader,
              String name,
              Class<?> type,
              ProtectionDomain domain,
              byte[] classFile) {
            // Statmem may be retransforming classes just now, on a thread of its own.
            if (type != null && Thread.currentThread().equals(caller)) {
              found.add("class " + Base64.getEncoder().encodeToString(classFile));
            }
            return null;
          }
        };
    instrumentation.addTransformer(reader, true);
    instrumentation.retransformClasses(
        Arrays.stream(instrumentation.getAllLoadedClasses())
            .filter(
                type ->
                    type.getName().matches(".*\\.(Unsafe|DirectByteBuffer|Service|.*ZStreamRef)"))
            .filter(instrumentation::isModifiableClass)
            .toArray(Class<?>[]::new));
    instrumentation.removeTransformer(reader);
    Files.write(Path.of(file), found);
  }
}
