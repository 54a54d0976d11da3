package dev.statmem.tests.agent;

import static dev.statmem.tests.agent.Agents.flag;
import static dev.statmem.tests.agent.Agents.jvm;
import static dev.statmem.tests.agent.Agents.statmem;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class AgentTest {
  private static final String SHOP = Shop.class.getName();

  @TempDir Path folder;

  private List<String> files(String pattern) {
    return Arrays.stream(folder.toFile().list()).filter(f -> f.matches(pattern)).sorted().toList();
  }

  /** Checks that a file has both of {@link Shop}'s orders, and returns their profile. */
  private Profile orders(String file) throws IOException {
    Profile orders =
        Profiles.read(folder.resolve(file))
            .filter(s -> !s.stack().isEmpty() && s.stack().get(0).methodName().equals("order"));
    assertEquals(2.0 * Shop.ORDER_BYTES, orders.heap().allocatedBytes().value(), 1000, file);
    return orders;
  }

  @TestFactory
  Stream<DynamicNode> weavesLandmarksAndDirectBuffers() {
    return Jdk.selected()
        .flatMap(jdk -> Stream.of(Engine.JVMTI, Engine.BYTECODE).map(engine -> weave(jdk, engine)));
  }

  private DynamicNode weave(Jdk jdk, Engine engine) {
    String file = jdk + "-" + engine + ".json";
    return jvm(jdk, folder)
        .flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+BytecodeVerificationLocal")
        .flags(flag("out=" + file + ",engine=" + engine + "," + WeavingScenarios.OPTIONS))
        .scenarios(WeavingScenarios.class)
        .and(
            "the file names the engine",
            child -> assertEquals(engine, Profiles.read(folder.resolve(file)).health().engine()))
        .tests();
  }

  @OnEachJdk
  void writesAtExitAndSaysNothing(Jdk jdk) throws IOException {
    String options = "out=a.json,out=a.pb.gz,out=a.txt,log=a.smlog,holders=true,interval=64 KiB";
    assertEquals(new Result(0, "open\n", ""), jvm(jdk, folder).flags(flag(options)).run(SHOP));
    assertEquals(List.of("a.json", "a.pb.gz", "a.smlog", "a.txt"), files(".*"));
    Profile orders = orders("a.json");
    assertEquals(
        Shop.ORDER_BYTES, orders.heap().liveBytes().value(), 1000, orders.health()::toString);
    assertEquals(64 << 10, orders.health().intervalBytes());
    assertTrue(Files.readString(folder.resolve("a.txt")).contains("Shop.ORDERS"));
    assertFalse(Files.readString(folder.resolve("a.json")).contains("dev.statmem.agent."));
    assertEquals(orders.heap(), orders("a.smlog").heap());
    assertFalse(orders("a.smlog").health().notes().toString().contains("truncated"));
  }

  @OnEachJdk
  void keepsTheLatestFilesAndWritesOnSigterm(Jdk jdk) throws Exception {
    Files.writeString(folder.resolve("p-earlier-run.json"), "not ours to delete");
    Path removed = Files.createDirectory(folder.resolve("removed"));
    String options = "out=p-%p-%t.json,out=removed/a.json,every=100ms,keep=2";
    try (Command shop = jvm(jdk, folder).flags(flag(options)).start(SHOP, "wait")) {
      shop.awaitOutput("open");
      Files.move(removed, folder.resolve("elsewhere"));
      String ours = "p-" + shop.process().pid() + "-\\d{8}-\\d{6}-\\d{3}\\.json";
      Set<String> seen = new HashSet<>(files(ours));
      for (int before = seen.size(); seen.size() < before + 4; Thread.sleep(20)) {
        seen.addAll(files(ours));
      }
      shop.process().toHandle().destroy();
      Result result = shop.await();
      assertEquals(128 + 15, result.exitCode());
      assertTrue(result.err().startsWith("statmem: out=removed/a.json failed"), result.err());
      assertEquals(1, result.err().lines().count(), result.err());
      assertEquals(2, files(ours).size());
      Profile last = orders(files(ours).get(1));
      assertTrue(last.health().liveBackedByCollection());
      assertTrue(last.health().notes().toString().contains("removed/a.json failed"));
    }
    assertEquals(1, files("p-earlier-run.json").size());
  }

  @Test
  void aMistakeStopsTheStartCleanly() throws IOException {
    assertStops("colour=red", "Unknown option 'colour'", "\n  interval=");
    assertStops("http=0.0.0.0:0", "http-token-file=");
    assertEquals(List.of(), files(".*"));
  }

  @OnEachJdk
  void aJvmWhosePortIsTakenRunsWithoutAnEndpoint(Jdk jdk) throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String flag = flag("out=a.json,http=" + taken.getLocalPort());
      Result result = jvm(jdk, folder).flags(flag).run(SHOP).ok();
      assertEquals("open\n", result.out());
      assertTrue(result.err().contains("runs without an endpoint"), result.err());
      orders("a.json");
    }
  }

  @Test
  void aGateDoesNotPassOnACutLog() throws IOException {
    jvm(Jdk.AT_HAND, folder).flags(flag("log=whole.smlog")).run(SHOP).ok();
    byte[] whole = Files.readAllBytes(folder.resolve("whole.smlog"));
    Files.write(folder.resolve("cut.smlog"), Arrays.copyOf(whole, whole.length / 2));
    jvm(Jdk.AT_HAND, folder).flags(flag("log=other.smlog")).run(SHOP).ok();
    for (String before : List.of("whole.smlog", "other.smlog")) {
      try (Command diff =
          Agents.statmem(folder, "diff", "--fail-on-increase=10%", before, "cut.smlog")) {
        Result result = diff.await();
        assertEquals(1, result.exitCode(), result::toString);
        assertTrue((result.out() + result.err()).contains("truncated"), result::toString);
      }
    }
  }

  private void assertStops(String options, String... expected) {
    Result result = jvm(Jdk.AT_HAND, folder).flags(flag(options)).run(SHOP);
    assertEquals(new Result(1, "", result.err()), result);
    assertTrue(
        result.err().startsWith("statmem: ") && !result.err().contains("\tat "), result.err());
    for (String text : expected) {
      assertTrue(result.err().contains(text), result.err());
    }
  }

  @Test
  void withNoOptionsItWritesAFileAndSaysWhere() throws IOException {
    Result result = jvm(Jdk.AT_HAND, folder).flags("-javaagent:" + Tools.agentJar()).run(SHOP).ok();
    String file = files("statmem-\\d+\\.json").get(0);
    assertTrue(result.err().contains(file), result.err());
    orders(file);
  }

  @Test
  void withNoOutputNamedItYieldsToTheProgramsOwnStart() {
    assertEquals(
        new Result(0, "open\nopen\ninterval 12345\n", ""),
        jvm(Jdk.AT_HAND, folder).flags(flag("")).run(OwnStart.class.getName()));
    assertEquals(List.of(), files(".*"));
  }

  @Test
  void aProgramThatClosesTheSamplerEndsTheProfile() throws IOException {
    jvm(Jdk.AT_HAND, folder).flags(flag("out=a.json")).run(OwnStart.class.getName(), "close").ok();
    assertTrue(orders("a.json").health().notes().toString().contains("closed the agent's sampler"));
  }

  @Test
  void worksRenamedAsADependencyAndGivenAgain() throws IOException {
    Path renamed = Files.copy(Tools.agentJar(), folder.resolve("other name.jar"));
    String first = "-javaagent:" + renamed + "=out=a.json";
    Result result =
        jvm(Jdk.AT_HAND, folder, Tools.agentJar())
            .flags(first, first, flag("out=b.json,interval=1k,landmark=no.Such.*"))
            .run(SHOP)
            .ok();
    assertEquals(orders("a.json").runId(), orders("b.json").runId());
    assertEquals(2, result.err().lines().count(), result.err());
    assertTrue(result.err().contains("ignored") && result.err().contains("matched no method"));
  }

  @Test
  void tailFollowsThroughACrashAndARestart() throws Exception {
    try (Command first = jvm(Jdk.AT_HAND, folder).flags(flag("log=a.smlog")).start(SHOP, "wait")) {
      first.awaitOutput("open");
      try (Command tail = statmem(folder, "tail", "--every", "100ms", "a.smlog")) {
        tail.awaitOutput("Shop.order");
        first.process().destroyForcibly().waitFor();
        try (Command report = statmem(folder, "report", "a.smlog")) {
          String text = report.await().ok().out();
          assertTrue(text.contains("truncated") && text.contains("Shop.order"), text);
        }
        jvm(Jdk.AT_HAND, folder).flags(flag("log=a.smlog")).run(SHOP).ok();
        String text = tail.await().ok().out();
        assertEquals(Shop.ORDER_BYTES, orders("a.smlog").heap().liveBytes().value(), 1000);
        assertTrue(text.contains("started again") && text.contains("How far to trust"), text);
      }
    }
  }

  @Test
  void theJarHoldsNoClassOutsideOurPackage() throws IOException {
    try (JarFile jar = new JarFile(Tools.agentJar().toFile())) {
      assertEquals(
          List.of(),
          jar.stream()
              .map(JarEntry::getName)
              .filter(name -> name.endsWith(".class"))
              .filter(name -> !name.matches("(META-INF/versions/\\d+/)?dev/statmem/.*"))
              .toList());
      assertTrue(jar.isMultiRelease());
      assertTrue(jar.getEntry("META-INF/licenses/ASM") != null);
    }
  }
}
