package dev.statmem.internal.spi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "4096, 4096",
    "16 bytes, 16",
    "16B, 16",
    "1_000, 1000",
    "512k, 524288",
    "512KB, 524288",
    "512KiB, 524288",
    "' 1 MB ', 1048576",
    "2m, 2097152",
    "1.5Gi, 1610612736",
    ".5k, 512",
    "1t, 1099511627776"
  })
  void readsSizes(String text, long bytes) {
    assertEquals(bytes, Quantities.bytes(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-1", "1.5", "1,000", "1e3", "12 parsecs", "1k2", "1 k b"})
  void refusesWhatIsNoSize(String text) {
    assertRefused("'" + text + "' is not a size", () -> Quantities.bytes(text));
  }

  @ParameterizedTest
  @CsvSource({
    "500ms, 500",
    "60s, 60000",
    "60, 60000",
    "2m, 120000",
    "2 Minutes, 120000",
    "1h30m, 5400000",
    "1h 30m, 5400000",
    "0.25s, 250",
    "1d, 86400000"
  })
  void readsDurations(String text, long millis) {
    assertEquals(Duration.ofMillis(millis), Quantities.duration(text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "s", "-1s", "1h30", "1 2s", "5k", "1s!"})
  void refusesWhatIsNoDuration(String text) {
    assertRefused("'" + text + "' is not a duration", () -> Quantities.duration(text));
  }

  @Test
  void refusesWhatOverflows() {
    assertRefused("too large", () -> Quantities.bytes("8388608t"));
    assertRefused("too large", () -> Quantities.duration("999999d"));
  }

  private static void assertRefused(String expected, Executable parse) {
    String message = assertThrows(IllegalArgumentException.class, parse).getMessage();
    assertTrue(message.contains(expected), message);
  }
}
