package dev.statmem.tests.attach;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.tools.attach.VirtualMachine;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code statmem attach} on processes that the tests start. */
@EnabledOnOs(OS.LINUX)
class AttachTest {
  private static final String SERVICE = Service.class.getName();
  private static final String LANDMARK = "--landmark=" + SERVICE + ".order";

  @TempDir Path folder;

  private ChildJvm jvm(Jdk jdk, Object... classPath) {
    return Agents.jvm(jdk, Tools.root().resolve("tests/target"), classPath);
  }

  private static Command serving(Command service) throws InterruptedException {
    service.awaitOutput("serving");
    return service;
  }

  private Command attach(Command target, String... words) {
    Stream<String> start = Stream.of("attach", String.valueOf(target.process().pid()));
    return Agents.statmem(folder, Stream.concat(start, Stream.of(words)).toArray(String[]::new));
  }

  private List<String> traces(Command target) throws Exception {
    Path jar = folder.resolve("witness.jar");
    if (!Files.exists(jar)) {
      Manifest manifest = new Manifest();
      manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
      manifest.getMainAttributes().putValue("Agent-Class", Witness.class.getName());
      manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
      new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    }
    VirtualMachine jvm = VirtualMachine.attach(String.valueOf(target.process().pid()));
    try {
      jvm.loadAgent(jar.toString(), folder.resolve("traces").toString());
    } finally {
      jvm.detach();
    }
    return Files.readAllLines(folder.resolve("traces")).stream()
        .flatMap(line -> line.startsWith("class ") ? woven(line.substring(6)) : Stream.of(line))
        .toList();
  }

  /** Goes by the instructions, since the JVM keeps the constants of a class's earlier versions. */
  private static Stream<String> woven(String classFile) {
    ClassReader reader = new ClassReader(Base64.getDecoder().decode(classFile));
    List<String> calls = new ArrayList<>();
    MethodVisitor code =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitMethodInsn(
              int opcode, String owner, String name, String type, boolean itf) {
            if (owner.startsWith("java/lang/Statmem")) {
              calls.add("woven " + reader.getClassName());
            }
          }
        };
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String type, String signature, String[] thrown) {
            return code;
          }
        },
        0);
    return calls.stream().distinct();
  }

  private void awaitTraces(Command target, Predicate<List<String>> expected) throws Exception {
    List<String> traces = traces(target);
    for (int left = 200; !expected.test(traces); traces = traces(target)) {
      assertTrue(left-- > 0, traces.toString());
      Thread.sleep(100);
    }
  }

  /** The last thread ends a moment after it has told the command. */
  private void awaitNoTraces(Command target) throws Exception {
    awaitTraces(target, List::isEmpty);
  }

  private static void assertUnharmed(Command target) throws IOException {
    assertTrue(target.process().isAlive());
    target.process().getOutputStream().close();
    Result result = target.await().ok();
    assertEquals("serving", result.out().strip());
    assertFalse(result.err().contains("Exception"), result.err());
  }

  private static double orderBytes(Profile profile) {
    return profile
        .filter(site -> !site.stack().isEmpty() && site.stack().get(0).methodName().equals("order"))
        .heap()
        .liveBytes()
        .value();
  }

  /** It has leaked 300 MB in small objects, and stopped. */
  static final class Leaked {
    static final Map<Integer, byte[]> SESSIONS = new HashMap<>();

    public static void main(String[] args) throws IOException {
      for (int i = 0; i < 300_000; i++) {
        SESSIONS.put(i, new byte[936]);
      }
      System.out.println("serving");
      System.in.read();
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({"JDK17, G1", "JDK21, Parallel", "JDK25, Z"})
  void aLeakFromBeforeIsExplained(Jdk jdk, String collector) throws Exception {
    ChildJvm jvm = jvm(jdk).flags("-Xmx1g", "-XX:+Use" + collector + "GC");
    try (Command target = serving(jvm.start(Leaked.class.getName()))) {
      String report = attach(target, "--duration=1s", "--holders").await().ok().out();
      Matcher held =
          Pattern.compile("(\\d+) MiB of them are held by static Leaked.SESSIONS -> HashMap")
              .matcher(report.substring(0, report.indexOf("Who holds")));
      assertTrue(held.find(), report);
      assertEquals(300e6, Integer.parseInt(held.group(1)) << 20, 0.15 * 300e6);
      assertTrue(report.contains("from byte[] (allocated before sampling)"), report);
      assertFalse(report.startsWith("GROWING"), report);
      assertUnharmed(target);
    }
  }

  @OnEachJdk
  void writesWhereItWasRunAndLeavesNothing(Jdk jdk) throws Exception {
    try (Command target = serving(jvm(jdk).start(SERVICE))) {
      Result result =
          attach(
                  target,
                  "--duration",
                  "2s",
                  "--interval",
                  "8k",
                  "--holders",
                  LANDMARK,
                  "--out",
                  "a.json",
                  "--out=a.html")
              .await()
              .ok();
      assertEquals("", result.out());
      assertTrue(
          result.err().contains("Only objects made from now on")
              && result.err().contains("1 s of 2 s"),
          result.err());
      assertTrue(Files.size(folder.resolve("a.html")) > 0);
      Profile profile = Profiles.read(folder.resolve("a.json"));
      // Each array is sampled, and in 2 s the queue has all or most of its 200 replaced.
      double liveBytes = orderBytes(profile);
      assertTrue(
          liveBytes > 20 << 16 && liveBytes < 203 << 16, () -> liveBytes + " " + profile.health());
      assertTrue(profile.health().counters().get("aimedSamples") > 0);
      assertTrue(
          profile.sites().stream()
              .anyMatch(site -> site.holders().toString().contains("Service.ORDERS")));
      assertTrue(
          profile.inRegion(SERVICE + ".order").resource("zlib").allocatedBytes().value() > 0);
      assertTrue(profile.health().notes().toString().contains("only what was allocated after"));
      awaitNoTraces(target);
      assertTrue(
          Agents.statmem(folder, "attach")
              .await()
              .ok()
              .out()
              .contains(target.process().pid() + " "));
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({"JDK17, jvmti", "JDK21, bytecode", "JDK25, jvmti"})
  void aKilledCommandLeavesNothing(Jdk jdk, String engine) throws Exception {
    try (Command target = serving(jvm(jdk).start(SERVICE));
        Command attach = attach(target, "--duration=1h", "--engine=" + engine, LANDMARK)) {
      attach.awaitOutput("Attached");
      List<String> traces = traces(target);
      assertTrue(
          traces.containsAll(
              List.of("woven jdk/internal/misc/Unsafe", "woven " + SERVICE.replace('.', '/'))),
          traces::toString);
      attach.process().destroyForcibly();
      awaitNoTraces(target);
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anInterruptOrTheTargetsExitEndsItEarlyWithAReport(boolean interrupt) throws Exception {
    try (Command target = serving(jvm(Jdk.AT_HAND).start(SERVICE));
        Command attach = attach(target, "--duration=1h")) {
      attach.awaitOutput("Attached");
      Thread.sleep(1000);
      // SIGTERM takes the same way through the JVM as Ctrl-C, which a background job may ignore.
      (interrupt ? attach : target).process().toHandle().destroy();
      String report = attach.await().ok().out();
      assertTrue(report.contains("Service.order"), report);
    }
  }

  private static String jcmd(Command target, String command) {
    return Command.run(Jdk.AT_HAND.tool("jcmd"), target.process().pid(), command).ok().out();
  }

  /**
   * Collects and counts in one pause, since the service makes 30 MB of garbage a second. Its direct
   * buffers add up with time, and are left out.
   */
  private static double liveKib(Command target) {
    return Pattern.compile("\\d+: +\\d+ +(\\d+) +(\\S+)")
        .matcher(jcmd(target, "GC.class_histogram"))
        .results()
        .filter(
            row -> !row.group(2).matches("java.nio.DirectByteBuffer.*|jdk.internal.ref.Cleaner"))
        .mapToDouble(row -> Long.parseLong(row.group(1)) / 1024.0)
        .sum();
  }

  private static double metaspaceKib(Command target) {
    String info = jcmd(target, "GC.heap_info");
    Matcher used = Pattern.compile("Metaspace .*?used (\\d+)K").matcher(info);
    assertTrue(used.find(), info);
    return Double.parseDouble(used.group(1));
  }

  @MatrixOnly
  @Test
  @Timeout(300)
  void twentyInARowKeepTheMemoryFlat() throws Exception {
    try (Command target = serving(jvm(Jdk.JDK17).flags("-XX:+UseG1GC").start(SERVICE))) {
      double heapKib = 0;
      double metaspaceKib = 0;
      for (int round = 1; round <= 20; round++) {
        attach(target, "--duration=200ms", LANDMARK, "--out=a.json").await().ok();
        assertFalse(Files.readString(folder.resolve("a.json")).contains("refused"));
        if (round == 5) {
          heapKib = liveKib(target);
          metaspaceKib = metaspaceKib(target);
        }
      }
      assertTrue(heapKib > 200 * 64, "the service's orders were not counted");
      // A sampler that stayed would add 1 MiB each time.
      assertEquals(heapKib, liveKib(target), 4 << 10);
      assertEquals(metaspaceKib, metaspaceKib(target), 3 << 10);
      awaitNoTraces(target);
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @ValueSource(strings = {"agent", "embedded", "embedded without exporters"})
  void aRunningSamplerIsReadAndGoesOn(String sort) throws Exception {
    List<Object> classPath = new ArrayList<>();
    if (sort.startsWith("embedded")) {
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
          .filter(entry -> sort.equals("embedded") || !entry.contains("exporters"))
          .forEach(classPath::add);
    }
    ChildJvm jvm = jvm(Jdk.AT_HAND, classPath.toArray());
    if (sort.endsWith("agent")) {
      jvm.flags("-javaagent:" + Tools.agentJar() + "=out=" + folder.resolve("own.json"));
    }
    try (Command target =
        serving(classPath.isEmpty() ? jvm.start(SERVICE) : jvm.start(SERVICE, "start"))) {
      List<Profile> profiles = new ArrayList<>();
      for (int i = 0; i < 2; i++) {
        Result result =
            attach(target, "--duration=1s", "--mark-every=300ms", "--interval=1k", "--out=a.json")
                .await()
                .ok();
        assertTrue(result.err().contains("has a sampler already"), result.err());
        assertTrue(result.err().contains("ignores --interval."), result.err());
        profiles.add(Profiles.read(folder.resolve("a.json")));
      }
      assertEquals(profiles.get(0).runId(), profiles.get(1).runId());
      assertTrue(profiles.get(1).timeline().points().stream().anyMatch(at -> at.label() != null));
      assertTrue(profiles.get(1).since(profiles.get(0)).heap().allocatedBytes().value() > 0);
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void worksWhenTheTargetSeesNeitherTheJarNorOurFolders(boolean ownProcessIds) throws Exception {
    if (Command.run(Tools.program("unshare"), "--mount", "true").exitCode() != 0) {
      abort("This test needs the right to make a mount namespace.");
    }
    // The classes are carried over into the new /tmp, in case the checkout lies in the old one.
    Path classes = ChildJvm.classPathEntry("test-classes");
    String script =
        "cd "
            + classes
            + " && mount -t tmpfs none "
            + Tools.agentJar().getParent()
            + " && mount -t tmpfs none /tmp && cp -r dev /tmp && cd / && exec "
            + Jdk.AT_HAND.tool("java")
            + " -cp /tmp "
            + SERVICE;
    List<String> words = new ArrayList<>(List.of("unshare", "--mount"));
    words.addAll(ownProcessIds ? List.of("--pid", "--kill-child", "--mount-proc") : List.of());
    words.addAll(List.of("sh", "-c", script));
    try (Command outer = serving(Command.start(new ProcessBuilder(words)))) {
      long pid = outer.process().children().findFirst().orElse(outer.process().toHandle()).pid();
      Agents.statmem(
              folder,
              "attach",
              String.valueOf(pid),
              "--duration=1s",
              "--interval=8k",
              "--out=a.json")
          .await()
          .ok();
      assertTrue(orderBytes(Profiles.read(folder.resolve("a.json"))) > 0);
      try (Stream<Path> left = Files.list(Path.of("/proc/" + pid + "/root/tmp"))) {
        assertEquals(List.of(), left.filter(file -> file.toString().contains("statmem")).toList());
      }
      assertUnharmed(outer);
    }
  }

  private void assertRefused(Command target, String cause, String cure) {
    Result result = attach(target, "--duration=1s").await();
    assertEquals(1, result.exitCode(), result.err());
    assertTrue(result.err().contains(cause) && result.err().contains(cure), result.err());
    assertEquals(1, result.err().lines().count(), result.err());
  }

  @Test
  void aProcessThatIsNoJvmIsNotSignalledAndOneThatHasEndedIsNamed() throws Exception {
    String script = "trap 'echo signalled' QUIT; echo serving; cat";
    try (Command target = serving(Command.start(new ProcessBuilder("sh", "-c", script)))) {
      assertRefused(target, "is no JVM", "to list the JVMs");
      assertUnharmed(target);
      assertRefused(target, "There is no process", "to list the JVMs");
    }
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({
    "JDK21, '--limit-modules=java.base,java.instrument', lacks the module jdk.management, Link that in",
    "JDK17, -XX:+DisableAttachMechanism, -XX:+DisableAttachMechanism, Restart it without",
    "JDK21, -XX:-EnableDynamicAgentLoading, lets no agent be loaded, -XX:+EnableDynamicAgentLoading",
    "JDK25, -XX:-EnableDynamicAgentLoading, lets no agent be loaded, -XX:+EnableDynamicAgentLoading",
    "JDK17, -XX:-EnableDynamicAgentLoading, lets no agent be loaded, -XX:+EnableDynamicAgentLoading"
  })
  void aJvmThatRefusesIsUnharmed(Jdk jdk, String flag, String cause, String cure) throws Exception {
    try (Command target = serving(jvm(jdk).flags(flag).start(SERVICE))) {
      assertRefused(target, cause, cure);
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @Test
  void theSocketOfAnEarlierProcessDoesNotHideTheCause() throws Exception {
    try (Command target =
        serving(jvm(Jdk.JDK17).flags("-XX:+DisableAttachMechanism").start(SERVICE))) {
      Path socket = Path.of("/tmp/.java_pid" + target.process().pid());
      Files.deleteIfExists(socket);
      ServerSocketChannel.open(StandardProtocolFamily.UNIX)
          .bind(UnixDomainSocketAddress.of(socket))
          .close();
      try {
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
        assertRefused(target, "-XX:+DisableAttachMechanism", "Restart it without");
      } finally {
        Files.delete(socket);
      }
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @Test
  void anotherUsersProcessIsRefused() throws Exception {
    ProcessBuilder other =
        new ProcessBuilder(
            Tools.program("setpriv").toString(), "--reuid=65534", "sh", "-c", "echo serving; cat");
    assumeTrue(
        System.getProperty("user.name").equals("root"), "Only root can start such a process.");
    try (Command target = serving(Command.start(other))) {
      assertRefused(target, "belongs to another user", "sudo -u");
      assertUnharmed(target);
    }
  }

  @MatrixOnly
  @Test
  void anOldJdkIsRefused() throws Exception {
    Path source = folder.resolve("Old.java");
    Files.writeString(
        source,
        "class Old { public static void main(String[] a) throws Exception { System.out.println(\"serving\"); System.in.read(); } }");
    try (Command target =
        serving(
            Command.start(
                new ProcessBuilder(Jdk.JDK11.tool("java").toString(), source.toString())))) {
      assertRefused(target, "runs on Java 11", "newer JDK");
      assertUnharmed(target);
    }
  }

  @Test
  void aBadOptionIsRefusedBeforeAnythingIsAttached() {
    for (String bad :
        List.of("--interval=fast", "--out=a.docx", "--out=missing/a.json", "--duration=soon")) {
      Result result = Agents.statmem(folder, "attach", "999999999", bad).await();
      assertEquals(2, result.exitCode(), result.err());
    }
  }
}
