package dev.statmem.tests.offheap;

import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;

/** The copies of Netty that the tests run on. */
enum Netty {
  V4_1("4.1"),
  /** The same, allowed to take its memory from {@code Unsafe}. */
  V4_1_UNSAFE(
      "4.1",
      "-Dio.netty.tryReflectionSetAccessible=true",
      "--add-opens=java.base/java.nio=ALL-UNNAMED"),
  V4_2(null),
  /** The copy inside gRPC. */
  RELOCATED("relocated");

  private final String jars;
  private final String flags;

  Netty(String jars, String... flags) {
    this.jars = jars;
    this.flags = String.join(" ", flags);
  }

  /** Returns a JVM that has this copy, and the agent with these options. */
  ChildJvm jvm(Jdk jdk, Path folder, String options) {
    List<Object> classPath = new ArrayList<>();
    if (this == RELOCATED) {
      classPath.add(relocated(BufferScenarios.class, folder.resolve("relocated")));
    }
    if (jars == null) {
      Stream.of("netty-buffer", "netty-common", "netty-transport")
          .map(ChildJvm::classPathEntry)
          .forEach(classPath::add);
    } else {
      classPath.add(Tools.root().resolve("tests/target/netty/" + jars) + File.separator + "*");
    }
    classPath.add(ChildJvm.classPathEntry("examples" + File.separator + "target"));
    return Agents.jvm(jdk, folder, classPath.toArray())
        .flags(flags.isEmpty() ? new String[0] : flags.split(" ", -1))
        .flags("-Dnetty=" + this, "-Dio.netty.leakDetection.level=disabled", Agents.flag(options));
  }

  private static Path relocated(Class<?> type, Path folder) {
    String file = type.getName().replace('.', '/') + ".class";
    Remapper names =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            return name.replaceFirst("^io/netty/", "io/grpc/netty/shaded/io/netty/");
          }
        };
    try (InputStream in = type.getResourceAsStream("/" + file)) {
      ClassWriter writer = new ClassWriter(0);
      new ClassReader(in).accept(new ClassRemapper(writer, names), 0);
      Files.createDirectories(folder.resolve(file).getParent());
      Files.write(folder.resolve(file), writer.toByteArray());
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
