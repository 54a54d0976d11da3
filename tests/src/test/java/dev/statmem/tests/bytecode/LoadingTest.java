package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytecode engine in the ways that programs are packaged and launched. */
class LoadingTest {
  private static final String PROGRAM =
      """
      package shop;

      public class Main {
        static class Cart {
          Cart(Object item) {}
        }

        static class Gift extends Cart {
          Gift(boolean wrapped) {
            super(new Cart(wrapped ? new Cart(null) : null));
          }
        }

        public static void main(String[] args) {
          for (int i = 0; i < 1000; i++) {
            new Gift(i % 2 == 0);
          }
        }
      }
      """;

  private static final String EMBEDDING_PROGRAM =
      """
      package host;

      import dev.statmem.*;

      public class Main {
        static void allocate() {
          for (int i = 0; i < 1000; i++) {
            new Main();
          }
        }

        public static void main(String[] args) {
          var options = SamplerOptions.defaults().withEngine(Engine.BYTECODE).withIntervalBytes(0);
          try (Sampler sampler = Statmem.start(options)) {
            allocate();
            Profile own = sampler.snapshot().filter(site -> site.type().equals("host.Main"));
            System.out.print(own.heap().allocatedObjects().value());
          }
        }
      }
      """;

  @TempDir static Path shared;
  @TempDir Path folder;

  @BeforeAll
  static void compileTheProgram() throws IOException {
    compile(shared, "module shop {}", PROGRAM, "");
  }

  private static void compile(Path into, String module, String main, String modulePath)
      throws IOException {
    String[] arguments = {
      "--release=17",
      "--module-path=" + (modulePath.isEmpty() ? into : modulePath),
      "-d",
      into.resolve("classes").toString(),
      Files.writeString(into.resolve("module-info.java"), module).toString(),
      Files.writeString(into.resolve("Main.java"), main).toString()
    };
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertEquals(0, javac.run(System.out, System.err, arguments));
  }

  private String agent(Path jar) {
    return "-javaagent:" + jar + "=engine=bytecode,interval=0,out=" + folder.resolve("out.json");
  }

  private static ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk).flags("-XX:TieredStopAtLevel=1").classPath(shared.resolve("classes"));
  }

  /** Also main's own objects count, since an agent weaves before the first instruction. */
  private void assertExact(Command.Result result) throws IOException {
    assertFalse(result.ok().err().contains("Error"), result.err());
    assertFalse(result.err().contains("Sharing is only supported"), result.err());
    Profile profile = Profiles.read(folder.resolve("out.json"));
    assertEquals(Engine.BYTECODE, profile.health().engine());
    assertEquals(1_000, objects(profile, "shop.Main$Gift"), profile.health()::toString);
    assertEquals(1_500, objects(profile, "shop.Main$Cart"));
    assertEquals(0, profile.health().failures());
    assertFalse(profile.health().counters().containsKey("unwovenClasses"));
    assertFalse(profile.health().notes().toString().contains("were running"));
  }

  private static double objects(Profile profile, String type) {
    return profile.filter(site -> site.type().equals(type)).heap().allocatedObjects().value();
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({"JDK17, true", "JDK21, true", "JDK25, false"})
  void worksBesideJacoco(Jdk jdk, boolean jacocoFirst) throws IOException {
    Path coverage = folder.resolve("jacoco.exec");
    String jacoco =
        "-javaagent:" + ChildJvm.classPathEntry("org.jacoco.agent") + "=destfile=" + coverage;
    String ours = agent(Tools.agentJar());
    assertExact(
        child(jdk)
            .flags("-Xverify:all")
            .flags(jacocoFirst ? jacoco : ours, jacocoFirst ? ours : jacoco)
            .run("shop.Main"));
    assertTrue(Files.size(coverage) > 0);
  }

  @OnEachJdk
  void weavesANamedModuleFromARenamedJarThatIsADependencyToo(Jdk jdk) throws IOException {
    Path jar = Files.copy(Tools.agentJar(), folder.resolve("renamed profiler.jar"));
    assertExact(
        child(jdk)
            .classPath(Tools.agentJar(), jar)
            .flags(agent(jar))
            .run("-p", shared.resolve("classes"), "-m", "shop/shop.Main"));
  }

  @Test
  void attachesFromTheModulePath() throws IOException {
    String modules =
        Stream.of(
                "/api/",
                "/ledger/",
                "/sampler/",
                "byte-buddy/",
                "byte-buddy-agent",
                "agrona",
                "jctools",
                "jspecify")
            .map(name -> ChildJvm.classPathEntry(name).toString())
            .collect(Collectors.joining(File.pathSeparator));
    compile(folder, "module host { requires dev.statmem; }", EMBEDDING_PROGRAM, modules);
    String modulePath = modules + File.pathSeparator + folder.resolve("classes");
    assertEquals(
        "1000.0", child(Jdk.AT_HAND).run("-p", modulePath, "-m", "host/host.Main").ok().out());
  }

  @TestFactory
  Stream<DynamicNode> takesOverWhenAsyncProfilerCameFirst() {
    Tools.requireShim();
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .flags("-XX:TieredStopAtLevel=1")
                    .scenarios(CapabilityScenarios.class)
                    .and(
                        "one warning",
                        child ->
                            assertEquals(
                                1,
                                child
                                    .err()
                                    .lines()
                                    .filter(line -> line.contains("Falling back"))
                                    .count()))
                    .tests());
  }
}
