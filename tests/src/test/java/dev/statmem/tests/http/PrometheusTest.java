package dev.statmem.tests.http;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Region;
import dev.statmem.Statmem;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has a real Prometheus scrape the agent, and checks the alert rules. */
@MatrixOnly
class PrometheusTest {
  @TempDir Path folder;

  /** Leaks 4 MB a second inside a region with an awkward name. */
  public static final class Leaks {
    static final List<byte[]> KEPT = new ArrayList<>();

    public static void main(String[] args) throws InterruptedException {
      while (true) {
        try (Region unused = Statmem.region("GET /\"a\"\\{id}")) {
          KEPT.add(new byte[40_000]);
        }
        Thread.sleep(10);
      }
    }
  }

  @Test
  void theAlertRulesPassTheirTests() {
    Command.run(
            Tools.program("promtool"),
            "test",
            "rules",
            Tools.root().resolve("integrations/micrometer/alerts-test.yml"))
        .ok();
  }

  @Test
  void prometheusSeesTheLeakAndTheBytesOfAnEntry() throws Exception {
    Path server = Tools.program("prometheus");
    try (Command service =
        Agents.jvm(Jdk.AT_HAND, folder)
            .flags("-Xmx1g", Agents.flag("http=0,interval=4k,mark-every=300ms"))
            .start(Leaks.class.getName())) {
      Matcher target =
          Pattern.compile("//([\\w.]+:\\d+)/").matcher(service.awaitOutput("Serving profiles at"));
      assertTrue(target.find());
      Files.writeString(
          folder.resolve("prometheus.yml"),
          "scrape_configs: [{job_name: shop, scrape_interval: 500ms, static_configs: [{targets: ['"
              + target.group(1)
              + "']}]}]");
      String address = "127.0.0.1:" + freePort();
      try (Command prometheus =
          Command.start(
              new ProcessBuilder(
                      server.toString(),
                      "--config.file=prometheus.yml",
                      "--storage.tsdb.path=data",
                      "--web.listen-address=" + address)
                  .directory(folder.toFile()))) {
        prometheus.awaitOutput("ready to receive web requests");
        awaitTrue(address, "statmem_verdict{kind='GROWING'} == 1");
        awaitTrue(address, "statmem_growth_bytes_per_second > 0 and statmem_live_bytes > 0");
        // Each array is sampled, and the list's own growth adds under 1%.
        awaitTrue(
            address,
            "abs(statmem_region_allocated_bytes_total / statmem_region_entries_total - 40000) < 800");
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static void awaitTrue(String address, String query) throws InterruptedException {
    Path tool = Tools.program("promtool");
    for (int left = 200;
        !Command.run(tool, "query", "instant", "http://" + address, query)
            .ok()
            .out()
            .contains("=>");
        Thread.sleep(300)) {
      assertTrue(left-- > 0, query);
    }
  }
}
