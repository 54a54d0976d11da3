package dev.statmem.tests.export;

import static dev.statmem.tests.export.Samples.shop;
import static java.util.stream.Collectors.toMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.export.pprof.PprofOptions;
import dev.statmem.export.pprof.PprofWriter;
import dev.statmem.export.pprof.SampleType;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens our files in Go's own pprof. */
class PprofTest {
  private static final int MANY_SITES = 3000;

  @TempDir Path folder;

  @Test
  void everyTotalEqualsTheProfiles() throws IOException {
    Path file = write(shop(), "shop");
    Usage heap = shop().heap();
    Usage buffers = shop().resource("buffer");
    Map.of(
            "alloc_objects", heap.allocatedObjects(),
            "alloc_space", heap.allocatedBytes(),
            "inuse_objects", heap.liveObjects(),
            "inuse_space", heap.liveBytes(),
            "virtual_alloc_space", buffers.allocatedBytes(),
            "virtual_inuse_space", buffers.liveBytes())
        .forEach(
            (type, total) ->
                assertEquals(rounded(total), shown(file, "-sample_index=" + type), type));
  }

  @Test
  void roundingOfManyRowsKeepsTheTotal() throws IOException {
    Profile profile = snapshot(manySites(), 1);
    assertEquals(
        rounded(profile.heap().allocatedObjects()),
        shown(write(profile, "many"), "-sample_index=alloc_objects"));
  }

  @Test
  void labelsPartRegionsAndResources() throws IOException {
    Path file = write(shop(), "shop");
    assertEquals(6_000_000, shown(file, "-tagfocus=region=checkout"));
    assertEquals(6_000_000, shown(file, "-tagfocus=region=checkout", "-sample_index=inuse_space"));
    assertEquals(
        6000, shown(file, "-tagfocus=resource=buffer", "-sample_index=virtual_inuse_space"));
    double browsed = shop().inRegion("browse").heap().allocatedBytes().value();
    assertEquals(browsed, (double) shown(file, "-tagfocus=region=browse"), 1);
    assertEquals(browsed, (double) shown(file, "-tagfocus=region=search"), 1);
  }

  @Test
  void nettysBuffersAreNotAddedToTheirChunks() throws IOException {
    Path file = write(LeakyPool.profile(), "pool");
    assertEquals(
        10_000_000, shown(file, "-sample_index=virtual_inuse_space", "-focus=see.bytebuf"));
    assertEquals(10_000_000, shown(file, "-sample_index=virtual_inuse_space"));
    assertEquals(9_000_000, shown(file, "-sample_index=bytebuf_inuse_space"));
  }

  @Test
  void diffBaseLeavesWhatDiffers() throws IOException {
    Path base =
        write(
            shop().filter(site -> !site.type().equals("byte[]") || site.resourceKind() != null),
            "base");
    assertEquals(6_000_000, shown(write(shop(), "shop"), "-diff_base=" + base));
  }

  @Test
  void listFindsTheSourceLine() throws IOException {
    Path source = Files.createDirectories(folder.resolve("src/com/shop")).resolve("Cart.java");
    Files.writeString(source, "class Cart {\n  void add() {\n    items = copyOf(items);\n  }\n}\n");
    String listing =
        pprof(
            "-list=Cart.add",
            "-unit=B",
            "-source_path=" + folder.resolve("src"),
            write(shop(), "shop"));
    assertEquals(1, matches("6000000B +3: +items = copyOf", listing).size(), listing);
  }

  @Test
  void headerAndNamesAreThoseOfAGoHeapProfile() throws IOException {
    String raw = pprof("-raw", write(shop().filter(site -> site.resourceKind() == null), "heap"));
    assertTrue(raw.contains("PeriodType: space bytes\nPeriod: 4096"), raw);
    assertTrue(
        raw.contains(
            "\nalloc_objects/count alloc_space/bytes[dflt] inuse_objects/count inuse_space/bytes\n"),
        raw);
    assertFalse(raw.contains("Duration"), "Parca would take the file for a delta");
    assertTrue(raw.contains("region:[browse search]"), raw);
    String traces = pprof("-traces", write(shop(), "shop"));
    assertEquals(
        1,
        matches("int\\[]\\s+Deep.recurse\\s+Deep.recurse\\s+\\(truncated\\)", traces).size(),
        traces);
    assertTrue(traces.contains("com.shop.Pool.<init>"), traces);
  }

  @Test
  void scrapesKeepTheirAddressesAndNoRowShrinks() throws IOException {
    Ledger ledger = manySites();
    Profile earlier = snapshot(ledger, 1);
    ledger.count(ledger.site(0), 100, 0.3, 256);
    Profile later = snapshot(ledger, 2);
    String delta = pprof("-raw", "-base=" + scrape(earlier, "earlier"), scrape(later, "later"));
    assertEquals(1, matches("(?m)^ +-?\\d+ +-?\\d+ +0 +0:", delta).size(), delta);

    Map<String, String> all = addresses(later);
    Map<String, String> some =
        addresses(later.filter(site -> site.stack().get(0).lineNumber() % 7 == 0));
    assertEquals(MANY_SITES + 1, Set.copyOf(all.values()).size());
    assertTrue(!some.isEmpty() && all.entrySet().containsAll(some.entrySet()));
    assertTrue(pprof("-raw", write(later.since(earlier), "since")).contains("Duration: 1s"));
  }

  private Map<String, String> addresses(Profile profile) throws IOException {
    return matches("(0x\\p{XDigit}+) M=1 (.*) s=", pprof("-raw", scrape(profile, "addresses")))
        .stream()
        .collect(toMap(location -> location.group(2), location -> location.group(1)));
  }

  /** Each site stands for 3.33 objects, so that rounding them one by one would lose a tenth. */
  private static Ledger manySites() {
    Ledger ledger = new Ledger("many", 0);
    for (int line = 1; line <= MANY_SITES; line++) {
      List<Frame> stack = List.of(Frame.of("Big", "method", "Big.java", line));
      ledger.count(
          ledger.addSite(new SiteKey(stack, false, "Row", List.of(), null)), 100, 0.3, 256);
    }
    return ledger;
  }

  private static Profile snapshot(Ledger ledger, long seconds) throws IOException {
    return ledger.snapshot(seconds * 1_000_000_000, shop().health());
  }

  private Path write(Profile profile, String name) throws IOException {
    return Samples.write(profile, folder.resolve(name + ".pb.gz"));
  }

  private Path scrape(Profile profile, String name) throws IOException {
    Path file = folder.resolve(name + ".pb.gz");
    try (OutputStream out = Files.newOutputStream(file)) {
      PprofWriter.write(profile, new PprofOptions(SampleType.ALLOC_SPACE, 0, true), out);
    }
    return file;
  }

  private static long rounded(Estimate estimate) {
    return Math.round(estimate.value());
  }

  /** Returns the sum of the rows that pprof shows under these options. */
  private static long shown(Path file, String... options) {
    List<Object> arguments = new ArrayList<>(List.of("-top", "-unit=B", "-nodefraction=0"));
    arguments.addAll(List.of(options));
    arguments.add(file);
    String top = pprof(arguments.toArray());
    return Long.parseLong(matches("accounting for (-?\\d+)", top).get(0).group(1));
  }

  private static String pprof(Object... arguments) {
    List<Object> words = new ArrayList<>(List.of(Tools.program("go"), "tool", "pprof"));
    words.addAll(List.of(arguments));
    Command.Result result = Command.run(words.toArray()).ok();
    assertEquals("", result.err(), "pprof warned");
    return result.out();
  }

  private static List<MatchResult> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().toList();
  }
}
