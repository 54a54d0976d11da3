package dev.statmem.cli;

import static dev.statmem.cli.SimulatedRun.site;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.export.text.Figures;
import dev.statmem.internal.model.SiteKey;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
  @TempDir static Path folder;

  private record Result(int exitCode, String out, String err) {
    Result shows(String... texts) {
      for (String text : texts) {
        assertTrue(out.contains(text), text + " is not in:\n" + out + err);
      }
      return this;
    }

    void lacks(String text) {
      assertFalse(out.contains(text), out);
    }
  }

  /** Runs a command, in which a word that starts with ~ is a file of the test's. */
  private static Result run(int exitCode, String line) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words =
        Arrays.stream(line.split(" ", -1))
            .filter(word -> !word.isEmpty())
            .map(word -> word.replaceFirst("^~", folder + "/"))
            .toArray(String[]::new);
    int actual = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    assertEquals(exitCode, actual, out + "" + err);
    assertFalse(err.toString().contains("\tat "), err.toString());
    return new Result(actual, out.toString(), err.toString());
  }

  private static SimulatedRun shop(long seed, long payments) {
    SiteKey direct = new SiteKey(site("map", 3).stack(), false, "Buffer", List.of(), "direct");
    return new SimulatedRun(seed, 4096)
        .allocate(site("browse", 1), 1_000_000, 64)
        .allocate(site("pay", 2, "checkout", "\u001b[31m"), payments, 64)
        .keep(direct, 8, 8 << 20);
  }

  @BeforeAll
  static void writeProfiles() throws IOException {
    SimulatedRun first = shop(1, 20_000);
    Profiles.write(first.snapshot(), folder.resolve("a.json"));
    Profiles.write(
        first.allocate(site("late", 4), 100_000, 64).snapshot(), folder.resolve("a-later.json"));
    Profiles.write(shop(2, 20_000).snapshot(), folder.resolve("b.json"));
    Profiles.write(shop(3, 40_000).snapshot(), folder.resolve("worse.json"));
    Profiles.write(first.snapshot(), folder.resolve("a.pb.gz"));
    Files.writeString(folder.resolve("empty.json"), "");
    Files.writeString(
        folder.resolve("cut.json"), Files.readString(folder.resolve("a.json")).substring(0, 300));
  }

  @Test
  void thePeakIsReportedConvertedAndGated() throws IOException {
    for (int count : new int[] {40, 41, 60}) {
      SimulatedRun job = new SimulatedRun(count, 0).allocate(site("browse", 1), 900, 1 << 20);
      job.keep(site("sort", 2, "job"), count, 1 << 20).mark().freeAll();
      Profiles.write(
          job.keep(site("print", 3), 1, 1 << 20).mark().snapshot(),
          folder.resolve(count + ".json"));
    }
    run(0, "report ~40.json").shows("The heap's peak was 40.0 MiB exact", "Cart.sort");
    run(0, "report --peak ~40.json")
        .shows("PEAK: 40.0 MiB exact", "Cart.sort", "job")
        .lacks("print");
    run(0, "report --peak ~40.json ~60.json").shows("PEAK: 100 MiB", "sum of the runs' peaks");
    run(0, "diff --peak --fail-on-increase 10% ~40.json ~41.json")
        .shows("Peak heap bytes", "PASSED");
    run(3, "diff --peak --fail-on-increase 10% ~40.json ~60.json").shows("+50.0%");
    run(0, "convert --peak ~40.json ~peak.collapsed");
    assertEquals(
        "com.shop.Cart.sort;org.lib.Buffers.grow;byte[] 41943040\n",
        Files.readString(folder.resolve("peak.collapsed")));
    assertTrue(run(1, "report --peak ~a.json").err().contains("a.json has no peak"));
    assertTrue(run(1, "report --lifetimes ~a.json").err().contains("has no lifetimes"));
    run(2, "report --lifetimes --peak ~40.json");
  }

  @Test
  void reportNarrowsAndNames() {
    run(0, "report ~a.json")
        .shows("guessed to be com.shop", "Cart.browse", "checkout", "direct")
        .lacks("\u001b");
    run(0, "report --own org.lib ~a.json").shows("org.lib.Buffers.grow").lacks("guessed");
    run(0, "report --own com.shop ~a.json").shows("com.shop.Cart.browse(Cart.java:1)", "Cart.pay");
    run(0, "report --own com.shop --top 1 ~a.json").shows("Cart.browse").lacks("Cart.pay");
    run(0, "report --own com.shop --region checkout ~a.json").shows("Cart.pay").lacks("browse");
    run(0, "report --own com.shop --kind direct ~a.json").shows("64.0 MiB").lacks("browse");
  }

  @Test
  void theGrowthGateJudgesEachRunAndPassesNoneWithoutAVerdict() throws IOException {
    for (int leakBytes : new int[] {0, 1 << 20}) {
      SimulatedRun run = new SimulatedRun(leakBytes + 7, 4096);
      SiteKey site = site("add", 5);
      for (int mark = 0; mark < 8; mark++) {
        run.keep(site, leakBytes / 64, 64).mark();
      }
      Profiles.write(run.snapshot(), folder.resolve(leakBytes == 0 ? "steady.json" : "leak.json"));
    }
    assertEquals("", run(0, "report --fail-on-growth ~steady.json").shows("STEADY").err());
    run(0, "report ~leak.json").shows("GROWING");
    run(3, "report --fail-on-growth ~leak.json").shows("GROWING");
    String fleet = run(3, "report --fail-on-growth ~steady.json ~leak.json").err();
    assertTrue(fleet.matches("statmem: The gate fails for run run-1048583. GROWING.*\\s+"), fleet);
    String cause = run(1, "report --fail-on-growth ~a.json").err();
    assertTrue(cause.matches("statmem: The gate can't pass. INCONCLUSIVE: .+\\s+"), cause);
    run(1, "report --fail-on-growth ~steady.json ~a.json");
    run(3, "report --fail-on-growth ~leak.json ~a.json");
    run(3, "report --fail-on-growth ~a.json ~leak.json");
  }

  @ParameterizedTest
  @CsvSource({"0, STEADY, 0, 1", "16384, GROWING, 3, 3"})
  void aPartOfALogCanFailTheGrowthGateButNotPassIt(
      int keptEachMark, String verdict, int whole, int part) throws IOException {
    Path log = folder.resolve(verdict + ".smlog");
    new SimulatedRun(5, 4096)
        .log(
            log,
            40,
            run ->
                run.allocate(site("browse", 1), 16384, 64)
                    .keep(site("add", 5), keptEachMark, 64)
                    .mark());
    run(whole, "report --fail-on-growth " + log).shows(verdict);

    byte[] bytes = Files.readAllBytes(log);
    Files.write(folder.resolve("half.smlog"), Arrays.copyOf(bytes, bytes.length / 2));
    bytes[bytes.length / 2] ^= 1;
    Files.write(folder.resolve("damaged.smlog"), bytes);
    for (String file : List.of("~half.smlog", "~damaged.smlog")) {
      run(0, "report " + file).shows(verdict, "truncated at byte");
      String cause = run(part, "report --fail-on-growth " + file).err();
      assertTrue(cause.contains(part == 1 ? "truncated" : verdict), cause);
    }
  }

  @Test
  void reportSumsAFleetWithItsVariances() throws IOException {
    Profile a = Profiles.read(folder.resolve("a.json"));
    Profile b = Profiles.read(folder.resolve("b.json"));
    Profile sum = Profile.merge(List.of(a, b));
    assertEquals(
        Math.hypot(
            a.heap().allocatedBytes().standardError(), b.heap().allocatedBytes().standardError()),
        sum.heap().allocatedBytes().standardError(),
        1e-3);
    String report = run(0, "report ~a.json ~b.json").out.replaceAll(" +", " ");
    assertTrue(report.contains(Figures.bytes(sum.heap().allocatedBytes())), report);
  }

  @Test
  void reportCountsOneRunOnce() {
    Result both = run(0, "report ~a-later.json ~a.json");
    assertEquals(run(0, "report ~a-later.json").out, both.out);
    assertTrue(both.err.contains("Left out 1 of 2"), both.err);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pb.gz", "pprof", "json", "collapsed", "txt", "html"})
  void convertWritesWhatTheLibraryWrites(String ending) throws IOException {
    run(0, "convert ~a.json ~converted." + ending);
    Path expected = folder.resolve("expected." + ending);
    Profiles.write(Profiles.read(folder.resolve("a.json")), expected);
    assertEquals(-1, Files.mismatch(expected, folder.resolve("converted." + ending)));
  }

  @Test
  void diffShowsAndGates() {
    run(0, "diff --fail-on-increase 0% ~a.json ~b.json").shows("UNCHANGED", "PASSED");
    run(0, "diff ~a.json ~a.json").shows("UNCHANGED");
    run(0, "diff ~a.json ~worse.json").shows("\n  *  ", "from com.shop.Cart.pay").lacks("\u001b");
    run(3, "diff --fail-on-increase 10% --own com.shop ~a.json ~worse.json")
        .shows("FAILED", "com.shop.Cart.pay");
    run(0, "diff --fail-on-increase 10% --total-only ~a.json ~worse.json");
    run(3, "diff --fail-on-increase 10% --total-only --region checkout ~a.json ~worse.json");
    run(0, "diff --fail-on-increase 200% ~a.json ~worse.json");
    run(0, "diff --fail-on-increase 10% ~worse.json ~a.json");
    run(0, "diff --live --kind direct ~a.json ~worse.json").shows("UNCHANGED", "64.0 MiB");
    run(0, "diff --own com.shop ~a.json ~a-later.json").shows("new  com.shop.Cart.late");
  }

  @Test
  void diffWritesThePageEvenWhenTheGateFails() throws IOException {
    run(3, "diff --html ~d.html --fail-on-increase 10% --region checkout ~a.json ~worse.json")
        .shows("FAILED");
    String page = Files.readString(folder.resolve("d.html"));
    assertTrue(page.contains("\"filter\":{\"regions\":[\"checkout\"]"));
    assertTrue(page.contains("allocatedRemoved\":["));
    run(0, "diff --html ~d.html --live --kind direct ~a.json ~a-later.json");
    page = Files.readString(folder.resolve("d.html"));
    assertTrue(page.contains("measure=live&amp;scope=resource%3Adirect"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "report", "convert", "diff", "tail"})
  void helpHasExamples(String command) {
    run(0, command + " --help").shows("Usage: statmem " + command, "\n  statmem " + command);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 | ''                                       | subcommand
          2 | repor ~a.json                            | Did you mean: statmem report
          2 | report                                   | FILE
          2 | report --top 0 ~a.json                   | above 0
          2 | report --region= ~a.json                 | empty
          2 | convert ~a.json ~a.svg                   | .pb.gz
          2 | convert ~a.json ~a.json                  | same file
          2 | diff ~a.json                             | AFTER
          2 | diff --fail-on-increase 10 ~a.json ~b.json | such as 10%
          2 | diff --total-only ~a.json ~b.json        | without --fail-on-increase
          2 | diff --html ~b.json ~a.json ~b.json      | would overwrite
          1 | diff --html ~no/d.html ~a.json ~b.json   | folder does not exist
          1 | report ~missing.json                     | no such file
          1 | report ~                                 | directory
          1 | report ~empty.json                       | empty.json
          1 | report ~a.json ~cut.json                 | cut.json
          1 | report ~a.pb.gz                          | pprof
          1 | report --region chekout ~a.json          | checkout
          1 | report --kind mapped ~a.json             | There are: direct
          1 | convert ~a.json ~missing/a.txt           | folder does not exist
          1 | diff ~a-later.json ~a.json               | swap the two
          """)
  void mistakesGetAnExitCodeAndASentence(int exitCode, String line, String expected) {
    Result result = run(exitCode, line);
    assertEquals("", result.out);
    assertTrue(result.err.contains(expected), result.err);
  }
}
