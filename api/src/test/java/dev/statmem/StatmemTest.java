package dev.statmem;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The API alone, with no sampler on the class path. */
class StatmemTest {
  @Test
  void namesAreCheckedWithNoSamplerRunning() {
    List<Consumer<String>> calls =
        List.of(
            Statmem::region,
            Statmem::mark,
            kind -> Statmem.acquire(kind, 1),
            kind -> Statmem.track(this, kind, 1),
            SamplerOptions.defaults()::withOnlyRegions);
    for (Consumer<String> call : calls) {
      call.accept("fine");
      assertThrows(NullPointerException.class, () -> call.accept(null));
      assertThrows(IllegalArgumentException.class, () -> call.accept(""));
    }
  }

  @Test
  void sizesAndOwnersAreChecked() {
    assertThrows(IllegalArgumentException.class, () -> Statmem.acquire("kind", -1));
    assertThrows(IllegalArgumentException.class, () -> Statmem.acquire("kind", 1).resize(-1));
    assertThrows(NullPointerException.class, () -> Statmem.track(null, "kind", 1));
    assertThrows(
        IllegalArgumentException.class, () -> SamplerOptions.defaults().withIntervalBytes(-1));
    assertThrows(IllegalArgumentException.class, () -> SamplerOptions.defaults().withMaxSites(0));
  }

  @Test
  void optionsAreImmutable() {
    SamplerOptions changed = SamplerOptions.defaults().withIntervalBytes(1).withMaxSites(2);
    assertEquals(1, changed.intervalBytes());
    assertEquals(512 << 10, SamplerOptions.defaults().intervalBytes());
  }

  @Test
  void startNamesTheMissingDependency() {
    assertTrue(
        assertThrows(IllegalStateException.class, Statmem::start)
            .getMessage()
            .contains("statmem-sampler"));
  }

  @Test
  void jarsOfAnotherVersionAreRefused() throws IOException {
    assertTrue(
        Files.readString(Path.of("pom.xml"))
            .contains("<version>" + Release.VERSION + "</version>"));
    String message =
        assertThrows(IllegalStateException.class, () -> Release.require("statmem-sampler", "9.9"))
            .getMessage();
    assertTrue(message.contains("9.9") && message.contains(Release.VERSION), message);
  }

  @Test
  void longNamesAreCutButStayApart() {
    String one = Checks.shorten("x".repeat(10_000) + 1);
    assertTrue(one.length() <= Checks.MAX_NAME_CHARS);
    assertEquals(one, Checks.shorten(one));
    assertNotEquals(one, Checks.shorten("x".repeat(10_000) + 2));
  }

  @Test
  void shutdownNowReturnsTheCallersOwnTasks() {
    ExecutorService pool = Statmem.propagate(Executors.newSingleThreadExecutor());
    Semaphore gate = new Semaphore(0);
    Runnable waiting = () -> {};
    pool.execute(gate::acquireUninterruptibly);
    pool.execute(waiting);
    assertEquals(List.of(waiting), pool.shutdownNow());
    gate.release();
  }
}
