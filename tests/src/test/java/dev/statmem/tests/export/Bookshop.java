package dev.statmem.tests.export;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Dates;
import dev.statmem.ledger.Dates.Stamp;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A made-up service whose every byte is counted, so that tests can name its figures. In each round:
 *
 * <ul>
 *   <li>100 entries of the region {@code checkout} keep 4 MiB from Shop.java:13, and drop 2 MiB
 *       from Shop.java:130;
 *   <li>the task {@code import} drops 3 MiB;
 *   <li>the region {@code upload} keeps a direct buffer of 1 MiB.
 * </ul>
 *
 * <p>At its start it keeps 8 MiB of titles and a deflater, and 120 library functions drop a little.
 */
final class Bookshop {
  private static final long MIB = 1 << 20;
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final Frame MAIN = frame("com.shop.Main", "main", 5);
  private static final List<String> ORDERS = List.of("static Shop.orders", "ArrayList");

  private final Ledger ledger;
  private final SiteRow baskets;
  private final SiteRow receipts;
  private final SiteRow rows;
  private final SiteRow titles;
  private final SiteRow buffers;
  private long rounds;

  Bookshop() {
    this("bookshop");
  }

  Bookshop(String runId) {
    ledger = new Ledger(runId, 1_700_000_000_000L);
    baskets = site("int[]", "checkout", frame("com.shop.Basket", "<init>", 9), checkout(13));
    receipts = site("char[]", "checkout", checkout(130));
    rows = site("byte[]", "import", frame("org.csv.Reader", "next", 40));
    titles = site("String", "start", frame("com.shop.Catalog", "load", 21));
    buffers = resource("direct", "upload", frame("com.shop.Files", "put", 8));
    for (int i = 0; i < 8; i++) {
      ledger.survival(ledger.birth(titles, MIB, 1, 0));
    }
    ledger.birth(resource("zlib", "start", frame("com.shop.Files", "pack", 30)), MIB / 4, 1, 0);
    for (int i = 0; i < 120; i++) {
      String name = "org.library.with.a.deep.tree.AbstractConfigurableBeanFactorySupport" + i;
      ledger.count(site("Object", "start", frame(name, "createProxiedInstance", 1)), 16 + i, 1, 0);
    }
  }

  static Profile afterTenRounds() {
    return withHolders(new Bookshop().run(10));
  }

  /** Runs more rounds, and returns the profile as it is 2.5 s after the last collection. */
  Profile run(int more) {
    for (int i = 0; i < more; i++) {
      rounds++;
      Stamp before = new Stamp(10 * (rounds - 1) * SECOND_NANOS, rounds - 1);
      Stamp after = new Stamp(10 * rounds * SECOND_NANOS, rounds);
      ledger.setDates(new Dates(before, before, after, after, after));
      for (int basket = 0; basket < 4; basket++) {
        ledger.survival(ledger.birth(baskets, MIB, 1, 0));
      }
      ledger.death(ledger.birth(receipts, 2 * MIB, 1, 0));
      ledger.death(ledger.birth(rows, 3 * MIB, 1, 0));
      ledger.birth(buffers, MIB, 1, 0);
      long timeNanos = 10 * rounds * SECOND_NANOS;
      Amount read = Amount.of(new Tally(1, 3.0 * MIB, 1, 0, 0, 0));
      Usage task = new Usage(read, Amount.ZERO, Amount.ZERO, read, 0);
      ledger.measured(new Measurement("import", timeNanos, task, 0));
      HeapUse heap = new HeapUse((10 + 4 * rounds) * MIB, 256 * MIB, false, true, 0);
      Resident resident = new Resident((100 + 5 * rounds) * MIB, 0, heap.usedBytes(), 0);
      ledger.collected(timeNanos, 1, true, "round", heap, resident);
    }
    Health health =
        new HealthBuilder(Engine.JVMTI, "made up")
            .liveBackedByCollection(true)
            .regionEntries(Map.of("checkout", 100 * rounds, "import", rounds))
            .build();
    return ledger.snapshot((20 * rounds + 5) * SECOND_NANOS / 2, health);
  }

  private static final Cut TITLES_CUT =
      new Cut(
          "static Catalog.titles", mebibytes(1), mebibytes(4), List.of("static Index.<b>"), 0, 0);

  /** The orders hold all baskets and 2 MiB of titles, a map holds 5 MiB, and 1 MiB has no path. */
  static Profile withHolders(Profile profile) {
    return profile.withSites(profile.rows().stream().map(Bookshop::held).toList());
  }

  private static Site held(Site site) {
    List<Holder> holders =
        switch (site.key().type()) {
          case "int[]" -> List.of(new Holder(ORDERS, false, site.usage().live().added()));
          case "String" ->
              List.of(
                  new Holder(List.of("static Catalog.titles", "HashMap"), false, mebibytes(5))
                      .with(TITLES_CUT),
                  new Holder(ORDERS, false, mebibytes(2)));
          default -> List.of();
        };
    return site.withHolders(holders);
  }

  private static Tally mebibytes(int count) {
    return new Tally(count, (double) count * MIB, count, 0, 0, 0);
  }

  private SiteRow site(String type, String region, Frame... inner) {
    List<Frame> stack = Stream.concat(Stream.of(inner), Stream.of(MAIN)).toList();
    return ledger.addSite(new SiteKey(stack, false, type, List.of(region), null));
  }

  private SiteRow resource(String kind, String region, Frame frame) {
    return ledger.addSite(new SiteKey(List.of(frame, MAIN), false, kind, List.of(region), kind));
  }

  private static Frame checkout(int line) {
    return frame("com.shop.Shop", "checkout", line);
  }

  static Frame frame(String className, String methodName, int line) {
    String fileName = className.substring(className.lastIndexOf('.') + 1) + ".java";
    return Frame.of(className, methodName, fileName, line);
  }
}
