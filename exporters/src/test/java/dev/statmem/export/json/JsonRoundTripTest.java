package dev.statmem.export.json;

import static dev.statmem.export.ShopProfiles.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.ShopProfiles;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.compare.Sums;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class JsonRoundTripTest {
  @Test
  void everyKindOfProfileReadsBackEqual() throws IOException {
    ShopProfiles run = new ShopProfiles("run-2");
    Profile earlier = run.after(2);
    Profile later = run.after(5);
    for (Profile profile :
        List.of(
            later,
            later.inRegion(ShopProfiles.HOSTILE),
            later.filter(site -> site.type().equals("byte[]")),
            later.filter(site -> false),
            later.since(earlier),
            shop().since(later),
            Sums.of(List.of(shop(), later)))) {
      assertEquals(profile, roundTrip(profile));
    }
    assertEquals(later.since(earlier), roundTrip(later).since(roundTrip(earlier)));
  }

  @Test
  void aViewKeepsItsFilterThroughFilesDifferencesAndSums() throws IOException {
    Profile browse = shop().inRegion("browse");
    Profile other = new ShopProfiles("run-2").after(2);
    Profile arrays = shop().filter(site -> site.type().equals("byte[]"));
    Profile rest = shop().filter(site -> !site.type().equals("byte[]"));
    assertFilter(browse.inRegion("search"), false, "browse", "search");
    assertFilter(arrays.inRegion("checkout"), true, "checkout");
    assertFilter(browse.since(other.inRegion("browse")), false, "browse");
    assertFilter(Profile.merge(List.of(browse, other)), true);
    assertFilter(Profile.merge(List.of(browse, arrays)), true);
    assertEquals(browse, Profile.merge(List.of(browse, browse)));
    assertEquals(shop(), Profile.merge(List.of(arrays, rest)));
    assertEquals(shop(), shop().filter(site -> true));
  }

  private static void assertFilter(Profile view, boolean bySite, String... regions)
      throws IOException {
    SiteFilter filter = roundTrip(view).view();
    assertEquals(List.of(regions), filter.regions());
    assertEquals(bySite, filter.bySite());
  }

  @Property(tries = 100, seed = "7")
  void anyNameAndWeightReadsBackEqual(
      @ForAll("names") String name,
      @ForAll @LongRange(max = 1L << 40) long sizeBytes,
      @ForAll @LongRange(min = 1, max = 1L << 40) long oneIn)
      throws IOException {
    Ledger ledger = new Ledger(name, 0);
    List<Frame> stack = List.of(Frame.of(name, name, name, 1));
    var site = ledger.addSite(new SiteKey(stack, false, name, List.of(name), name));
    ledger.survival(ledger.birth(site, sizeBytes, 1.0 / (double) oneIn, oneIn));
    ledger.collected(1, 1, true, name, HeapUse.UNKNOWN, Resident.NONE);
    Profile profile = ledger.snapshot(2, ShopProfiles.health());
    assertEquals(profile, roundTrip(profile));
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.strings()
        .withCharRange('\0', '\177')
        .withCharRange(Character.MIN_SURROGATE, Character.MAX_VALUE)
        .ofMinLength(1)
        .ofMaxLength(40);
  }

  /** The sample stands for files that users keep. It must never be written again. */
  @Test
  void versionOneSampleStillOpens() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("version-1.json")) {
      Profile profile = JsonReader.read(in);
      assertEquals(shop().heap(), profile.heap());
      assertEquals(shop().sites(), profile.sites());
      assertEquals(shop().health(), profile.health());
      assertEquals(6000, profile.resource("buffer").liveBytes().value());
      assertEquals("search", profile.measurements().get(0).name());
      assertEquals(6_000_000, profile.timeline().points().get(5).liveBytes().value());
      assertEquals(Verdict.Kind.GROWING, profile.verdict().kind());
    }
  }

  @Test
  void writerRefusesWhatTheReaderWould() {
    IOException failure =
        assertThrows(
            IOException.class,
            () -> JsonWriter.write(shop(), OutputStream.nullOutputStream(), 1000));
    assertTrue(failure.getMessage().contains("over the limit of 1000 bytes"), failure.getMessage());
  }

  private static Profile roundTrip(Profile profile) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    JsonWriter.write(profile, out);
    return JsonReader.read(new ByteArrayInputStream(out.toByteArray()));
  }
}
