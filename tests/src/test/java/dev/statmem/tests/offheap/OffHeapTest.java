package dev.statmem.tests.offheap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import io.netty.buffer.PooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The figures of each off-heap kind, in programs that know nothing of them. */
class OffHeapTest {
  @TempDir Path folder;

  private DynamicNode nativeKinds(Jdk jdk, Engine engine) {
    ChildJvm jvm =
        Agents.jvm(jdk, folder)
            .flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+BytecodeVerificationLocal")
            .flags(Agents.flag("out=a.json,max-live-samples=8192,engine=" + engine));
    return (jdk.feature() >= 22
            ? jvm.allScenarios(NativeScenarios.class, NativeScenarios.Arenas.class)
            : jvm.allScenarios(NativeScenarios.class))
        .and(
            "the agent has no problem",
            result -> assertFalse(result.err().contains("statmem:"), result.err()))
        .tests();
  }

  private DynamicNode buffers(Jdk jdk, Netty netty, Engine engine) {
    return netty
        .jvm(jdk, folder, "out=a.json,engine=" + engine)
        .scenarios(BufferScenarios.class)
        .tests();
  }

  @TestFactory
  Stream<DynamicNode> unsafeZlibAndArenas() {
    return Jdk.selected().map(jdk -> nativeKinds(jdk, Engine.JVMTI));
  }

  @TestFactory
  Stream<DynamicNode> nettysBuffers() {
    return Jdk.selected()
        .flatMap(
            jdk ->
                Stream.of(Netty.V4_1_UNSAFE, Netty.V4_2)
                    .map(netty -> buffers(jdk, netty, Engine.JVMTI)));
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> theBytecodeEngineAndOtherCopiesOfNetty() {
    return Stream.of(Jdk.JDK17, Jdk.JDK21, Jdk.JDK25)
        .flatMap(
            jdk ->
                Stream.of(
                    nativeKinds(jdk, Engine.BYTECODE),
                    buffers(jdk, jdk == Jdk.JDK25 ? Netty.V4_2 : Netty.V4_1, Engine.BYTECODE),
                    buffers(jdk, Netty.RELOCATED, Engine.JVMTI)));
  }

  /** Takes a buffer from Netty, a direct buffer and a deflater. */
  public static final class OneOfEach {
    public static void main(String[] args) {
      PooledByteBufAllocator.DEFAULT.heapBuffer(16 << 20);
      ByteBuffer.allocateDirect(16 << 20);
      for (int i = 0; i < 100; i++) {
        new Deflater().end();
      }
    }
  }

  private List<String> kindsWith(String options) throws Exception {
    Netty.V4_2
        .jvm(Jdk.AT_HAND, folder, "out=a.json," + options)
        .run(OneOfEach.class.getName())
        .ok();
    Profile profile = Profiles.read(folder.resolve("a.json"));
    // The JDK takes a little through Unsafe as it opens files.
    return profile.resourceKinds().stream()
        .filter(kind -> profile.resource(kind).allocatedBytes().value() > 8 << 20)
        .sorted()
        .toList();
  }

  @Test
  void eachSwitchLeavesTheOthersKindsAlone() throws Exception {
    assertEquals(List.of("direct"), kindsWith("off-heap=false"));
    assertEquals(List.of("bytebuf", "zlib"), kindsWith("direct=false"));
    String report = Agents.statmem(folder, "report", "a.json").await().ok().out();
    assertTrue(report.contains("These sizes are estimates"), report);
    assertTrue(report.contains("(estimated size)"), report);
  }

  /** Ends with no direct memory left. */
  public static final class FillsDirectMemory {
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] args) {
      for (int sizeBytes = 1 << 20; sizeBytes >= 64; sizeBytes /= 128) {
        try {
          while (true) {
            KEPT.add(ByteBuffer.allocateDirect(sizeBytes));
          }
        } catch (OutOfMemoryError e) {
          // Smaller ones may still fit.
        }
      }
    }
  }

  @MatrixOnly
  @OnEachJdk
  void aProgramThatRunsOutOfDirectMemoryStillLeavesItsProfile(Jdk jdk) throws Exception {
    Agents.jvm(jdk, folder)
        .flags("-XX:MaxDirectMemorySize=16m", Agents.flag("out=a.json,interval=4k"))
        .run(FillsDirectMemory.class.getName())
        .ok();
    double liveBytes =
        Profiles.read(folder.resolve("a.json")).resource("direct").liveBytes().value();
    // Only the last MiB is in buffers that may go unsampled, with a sigma of 64 KiB at most.
    assertEquals(16 << 20, liveBytes, 6 * (64 << 10));
  }

  @Test
  void anUnknownNettyRunsUnchangedWithANote() throws Exception {
    Path source =
        Files.createDirectories(folder.resolve("io/netty/buffer")).resolve("PooledByteBuf.java");
    Files.writeString(
        source,
        """
        package io.netty.buffer;
        public class PooledByteBuf {
          long length;
          void init0() { length = 7; }
          void deallocate() { System.out.println("freed " + length); }
          public static void main(String[] args) {
            PooledByteBuf buffer = new PooledByteBuf();
            buffer.init0();
            buffer.deallocate();
          }
        }
        """);
    Command.run(Jdk.AT_HAND.tool("javac"), source).ok();
    Command.Result result =
        Agents.jvm(Jdk.AT_HAND, folder, folder)
            .flags(Agents.flag("out=a.json"))
            .run("io.netty.buffer.PooledByteBuf");
    assertEquals("freed 7", result.ok().out().strip());
    String notes = Profiles.read(folder.resolve("a.json")).health().notes().toString();
    assertTrue(notes.contains("This version of Netty is not recognised"), notes);
  }
}
