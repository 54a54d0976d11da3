package dev.statmem.tests.export;

import static dev.statmem.tests.export.Samples.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.jdk.JdkAttributes;

/** Opens a {@code .jfr} file in each of the programs that read the format. */
class JfrTest {
  private static final String ALLOCATION = "jdk.ObjectAllocationSample";

  @TempDir Path folder;
  private Path file;
  private long allocatedBytes;
  private long liveBytes;

  @BeforeEach
  void write() throws IOException {
    Profile profile = shop();
    file = Samples.write(profile, folder.resolve("shop.jfr"));
    allocatedBytes = Math.round(profile.heap().allocatedBytes().value());
    liveBytes = Math.round(profile.heap().liveBytes().value());
  }

  @Test
  void theJdksReaderFindsTotalsStacksLinesAndTypes() throws IOException {
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertEquals(allocatedBytes, sum(events, "weight"));
    assertEquals(liveBytes, sum(events, "allocationSize"));
    RecordedEvent cart =
        events.stream()
            .filter(event -> event.getThread().getJavaName().equals("checkout"))
            .findFirst()
            .orElseThrow();
    RecordedFrame add =
        cart.getStackTrace().getFrames().stream()
            .filter(frame -> frame.getMethod().getName().equals("add"))
            .findFirst()
            .orElseThrow();
    assertEquals(
        "com.shop.Cart:3", add.getMethod().getType().getName() + ":" + add.getLineNumber());
    assertEquals("[B", cart.getClass("objectClass").getName());
  }

  private static long sum(List<RecordedEvent> events, String field) {
    return events.stream()
        .filter(event -> event.hasField(field))
        .mapToLong(event -> event.getLong(field))
        .sum();
  }

  @Test
  void anEmptyProfileOpens() throws IOException {
    Path empty = Samples.write(shop().filter(site -> false), folder.resolve("empty.jfr"));
    assertEquals(List.of(), RecordingFile.readAllEvents(empty));
  }

  @OnEachJdk
  void theJfrToolPrintsIt(Jdk jdk) {
    Path tool = jdk.tool("jfr");
    String text = Command.run(tool, "print", file).ok().out();
    assertTrue(
        text.contains("com.shop.Cart.add() line: 3") && text.contains("weight = 5.7 MB"), text);
    assertTrue(Command.run(tool, "summary", file).ok().out().contains(ALLOCATION));
    Command.run(tool, "print", "--json", file).ok();
    if (jdk.feature() >= 21) {
      assertTrue(
          Command.run(tool, "view", "allocation-by-class", file).ok().out().contains("byte[]"));
    }
  }

  @Test
  void missionControlSumsTheWeights() throws Exception {
    IItemCollection samples =
        JfrLoaderToolkit.loadEvents(file.toFile()).apply(ItemFilters.type(ALLOCATION));
    IQuantity total = samples.getAggregate(Aggregators.sum(JdkAttributes.SAMPLE_WEIGHT));
    assertEquals(allocatedBytes, total.longValueIn(UnitLookup.BYTE));
  }

  @Test
  void asyncProfilersConverterAgrees() throws IOException {
    assertEquals(allocatedBytes, converted("--alloc"));
    assertEquals(liveBytes, converted("--live"));
  }

  private long converted(String what) throws IOException {
    Path out = folder.resolve("out.collapsed");
    ChildJvm.on(Jdk.AT_HAND)
        .run("-jar", ChildJvm.classPathEntry("jfr-converter"), what, "--total", file, out)
        .ok();
    List<String> lines = Files.readAllLines(out);
    assertTrue(lines.toString().contains("Cart.add"), lines::toString);
    return lines.stream().mapToLong(line -> Long.parseLong(line.replaceAll(".* ", ""))).sum();
  }
}
