package dev.statmem.export;

import static dev.statmem.export.ShopProfiles.shop;
import static dev.statmem.export.ShopProfiles.written;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.statmem.Profile;
import dev.statmem.export.common.AtomicFile;
import dev.statmem.export.spi.Reports;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ProfilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "a.pb.gz,PPROF",
    "a.PPROF,PPROF",
    "a.html.Json,JSON",
    "a.collapsed,COLLAPSED",
    "a.txt,TEXT",
    "a.html,HTML"
  })
  void endingNamesTheFormat(Path file, Format format) {
    assertEquals(format, Format.of(file));
  }

  @Test
  void theHelpTextListsEveryEnding() {
    String message =
        assertThrows(IllegalArgumentException.class, () -> Format.of(Path.of("a.b"))).getMessage();
    assertTrue(message.endsWith(": " + Reports.ENDINGS), message);
  }

  @Test
  void unknownEndingListsTheKnownOnesAndWritesNothing() throws IOException {
    String message =
        assertThrows(
                IllegalArgumentException.class,
                () -> Profiles.write(shop(), folder.resolve("a.gz")))
            .getMessage();
    assertTrue(message.contains("a.gz") && message.contains(".pb.gz .pprof .json"), message);
    assertEquals(List.of(), files());
  }

  @ParameterizedTest
  @EnumSource
  void streamStaysOpenWhateverTheProfile(Format format) throws IOException {
    Profile other = new ShopProfiles("run-2").after(8);
    for (Profile profile : List.of(shop(), shop().filter(site -> false), shop().since(other))) {
      ByteArrayOutputStream out =
          new ByteArrayOutputStream() {
            @Override
            public void close() {
              fail("The caller's stream was closed.");
            }
          };
      Profiles.write(profile, format, out);
      assertTrue(out.size() > 0 || format == Format.COLLAPSED);
    }
  }

  @Test
  void failedWriteLeavesTheEarlierFileAndNoDraft() throws IOException {
    Path file = Files.writeString(folder.resolve("a.json"), "earlier");
    AtomicFile.Content failing =
        out -> {
          out.write(new byte[100_000]);
          throw new IOException("No space left on device");
        };
    IOException failure = assertThrows(IOException.class, () -> AtomicFile.write(file, failing));
    assertEquals("Can't write " + file + ": No space left on device", failure.getMessage());
    assertEquals("earlier", Files.readString(file));
    assertEquals(List.of(file), files());
  }

  @Test
  void missingFolderAndMissingFileAreNamed() {
    Path file = folder.resolve("absent/a.json");
    assertEquals(
        "Can't write " + file + ": its folder does not exist",
        assertThrows(IOException.class, () -> Profiles.write(shop(), file)).getMessage());
    assertEquals(
        file + ": there is no such file",
        assertThrows(NoSuchFileException.class, () -> Profiles.read(file)).getMessage());
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void replacingKeepsLinkAndPermissions() throws IOException {
    Path target = Files.createFile(folder.resolve("target.json"));
    Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("latest.json"), target);
    Profiles.write(shop(), link);
    assertTrue(Files.isSymbolicLink(link));
    assertEquals(shop(), Profiles.read(target));
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(target)));
  }

  @Test
  void interruptedThreadCanStillWrite() throws IOException {
    Path file = folder.resolve("a.json");
    Thread.currentThread().interrupt();
    try {
      Profiles.write(shop(), file);
    } finally {
      assertTrue(Thread.interrupted());
    }
    assertEquals(shop(), Profiles.read(file));
  }

  @Test
  void pageEmbedsTheJsonProfile() throws IOException {
    String page = written(shop(), Format.HTML);
    String tag = "<script type=\"application/json\" id=\"report-data\">";
    int start = page.indexOf(tag) + tag.length();
    String json = page.substring(start, page.indexOf('<', start));
    assertEquals(shop(), Profiles.read(Files.writeString(folder.resolve("a.json"), json)));
    assertTrue(page.contains("Permission to use, copy, modify"), "d3's licence");
  }

  @Test
  void collapsedStacksKeepOneLineAndOneFieldForEachName() throws IOException {
    List<String> lines = written(shop(), Format.COLLAPSED).lines().toList();
    assertEquals(6, lines.size());
    assertEquals(
        "com.shop.Main.main;com.shop.Cart.add;java.util.Arrays.copyOf;byte[] 6000000",
        lines.get(0));
    assertEquals(3, lines.get(2).split(";", -1).length, lines.get(2));
    assertTrue(lines.get(3).startsWith("(truncated);Deep.recurse;Deep.recurse;int[] "));
    assertFalse(String.join("", lines).contains("Lease"), "virtual sizes are not heap bytes");
    assertEquals(
        Math.round(shop().heap().allocatedBytes().value()),
        lines.stream()
            .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
            .sum());
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
