package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Finding;
import dev.statmem.ledger.verdict.Forecast;
import dev.statmem.ledger.verdict.Growth;
import dev.statmem.ledger.verdict.Headline;
import dev.statmem.ledger.verdict.Judgement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The top of a report: what is wrong, where, who holds it, and what to do. */
final class Answer {
  private static final int COLUMNS = Terminal.FACT_COLUMNS;
  private static final int MAX_INSIDES = 3;
  private static final int MAX_OTHERS = 2;

  /** A line with this share of its kind's growth is that growth, as far as samples can tell. */
  private static final double NEARLY_ALL = 0.85;

  private final Profile profile;
  private final Judgement judgement;
  private final Verdict verdict;
  private final Headline words;
  private final SiteNames names;
  private final HolderTable holders;
  private final @Nullable String kind;

  /** A site of the line that it has taken apart. */
  @Nullable Site explained;

  /**
   * @param kind the one resource kind that is reported, or null
   */
  Answer(
      Profile profile,
      Judgement judgement,
      SiteNames names,
      HolderTable holders,
      @Nullable String kind) {
    this.profile = profile;
    this.judgement = judgement;
    this.verdict = judgement.verdict();
    this.words = judgement.words();
    this.names = names;
    this.holders = holders;
    this.kind = kind;
  }

  /** Begins a sheet. With growth it also gets a table of what grows beyond the first lines. */
  Sheet write(int top) {
    List<Finding> causes =
        judgement.causes().stream().sorted(Comparator.comparing(cause -> !isShown(cause))).toList();
    Sheet sheet =
        new Sheet(verdict.kind().name(), causes.isEmpty() ? level() : growth(causes.get(0)));
    List<String> limits = new ArrayList<>(words.limits());
    Forecast forecast = words.openForecast();
    if (forecast != null && forecast.limit() != Forecast.Limit.HEAP) {
      limits.add(Headline.describe(forecast));
    }
    sheet.fact("Limit", limits);
    if (!causes.isEmpty()) {
      explain(causes.get(0), /* briefly= */ !limits.isEmpty(), sheet);
      others(causes.subList(1, causes.size()), top, sheet);
    } else if (verdict.kind() == Verdict.Kind.INCONCLUSIVE) {
      suspects(sheet);
      String advice = words.obstacle().advice();
      sheet.fact("Next", advice.isEmpty() ? List.of() : List.of(sentence(advice)));
    }
    sheet.fact("Older heap", kind == null ? holders.describePriorHeap() : List.of());
    sheet.fact("Note", words.asides());
    return sheet;
  }

  private boolean isShown(Finding finding) {
    return kind == null || kind.equals(finding.kind());
  }

  private static String sentence(String clause) {
    return clause.substring(0, 1).toUpperCase(Locale.ROOT) + clause.substring(1) + ".";
  }

  private String level() {
    Finding shrinking = judgement.shrinking();
    if (verdict.kind() == Verdict.Kind.INCONCLUSIVE) {
      return sentence(words.obstacle().reason());
    } else if (shrinking != null) {
      return sentence(
          subject(shrinking.kind())
              + " loses "
              + Units.bytes(-shrinking.pace().value())
              + unit()
              + ", and no line grows");
    }
    Estimate pace = (kind == null ? verdict.growth() : verdict.resourceGrowth(kind)).orElseThrow();
    return "No growth was found. "
        + sentence(
            subject(kind) + " gains at most " + Units.bytes(Math.max(0, pace.high())) + unit());
  }

  private String growth(Finding cause) {
    Estimate pace = totalPace(cause);
    if (OffHeap.THREAD.equals(cause.kind())) {
      return "The program gains about "
          + Figures.count(pace.value() / words.stackBytes(cause))
          + " threads"
          + unit()
          + ", with "
          + Figures.range(pace)
          + " of stack.";
    }
    Forecast forecast = words.openForecast();
    String full = "";
    if (cause.kind() == null && forecast != null && forecast.limit() == Forecast.Limit.HEAP) {
      // What may be softly held may never fill it.
      full =
          (cause.hasHolders() ? ", and is" : ", and may be")
              + " full in about "
              + Units.roughly(forecast.seconds());
    }
    return sentence(
        subject(cause.kind())
            + (cause.letGo() ? " gained " : " gains ")
            + Figures.range(pace, unit())
            + full);
  }

  /** Returns the pace of a cause's whole kind, if other lines add much to it. */
  private Estimate totalPace(Finding cause) {
    return judgement.growing(Growth.Family.TOTAL).stream()
        .filter(total -> Objects.equals(total.kind(), cause.kind()))
        .map(Finding::pace)
        .filter(total -> NEARLY_ALL * total.value() > cause.pace().value())
        .findFirst()
        .orElse(cause.pace());
  }

  private static String subject(@Nullable String kind) {
    return kind == null
        ? "the heap"
        : kind.equals(OffHeap.CLASS) ? "metaspace" : "resource " + kind;
  }

  private String unit() {
    return verdict.unit() == Verdict.Unit.MARK ? " a mark" : " a minute";
  }

  private void explain(Finding cause, boolean briefly, Sheet sheet) {
    if (cause.sites().isEmpty()) {
      sheet.fact(
          "Seen in", List.of("the JVM's own count; no line has samples enough to stand out"));
      sheet.fact(
          "Next",
          List.of(
              cause.kind() == null
                  ? "Sample more finely, as with interval=64k."
                  : "Run with the agent, which names the line."));
      return;
    }
    List<Site> sites = sitesOfLine(cause);
    ToDoubleFunction<Site> bytes =
        site -> (cause.letGo() ? site.usage().survived() : site.usage().live()).bytes();
    String line = Names.fit(names.name(sites.get(0)), COLUMNS) + OffHeap.aside(sites.get(0).key());
    boolean thin = sites.size() < cause.sites().size();
    List<String> where = new ArrayList<>(List.of(line));
    Insides.of(sites, names, bytes, briefly ? 2 : MAX_INSIDES, COLUMNS - 2)
        .forEach(inside -> where.add("  " + inside));
    explained = sites.get(0);
    sheet.fact(thin ? "Most of all" : verb(cause.kind()), where);
    sheet.fact(
        "Called from",
        briefly ? List.of() : shared(sites, site -> names.caller(site.stack()), bytes));
    sheet.fact("In region", shared(sites, site -> String.join(" > ", site.regions()), bytes));
    double share = cause.pace().value() / totalPace(cause).value();
    sheet.fact(
        "Size",
        List.of(
            (cause.letGo()
                    ? Units.bytes(cause.lastBytes()) + ", until it was let go at the end"
                    : Figures.bytes(
                            Usage.sum(sites).with(profile.doubt(cause.kind(), sites)).liveBytes())
                        + " now")
                + (thin
                    ? "; the growth is spread over many lines"
                    : share < 1 ? ", with " + Math.round(100 * share) + "% of the growth" : "")));
    holders.answer(sites, cause.letGo(), sheet);
  }

  /** A total that grows has many lines, of which the first has risen most. */
  private List<Site> sitesOfLine(Finding cause) {
    String line = names.name(cause.sites().get(0));
    return cause.sites().stream().filter(site -> names.name(site).equals(line)).toList();
  }

  private static String verb(@Nullable String kind) {
    return switch (kind == null ? "" : kind) {
      case OffHeap.CLASS -> "Defined at";
      case OffHeap.THREAD -> "Started at";
      default -> "Allocated at";
    };
  }

  /** Returns the name that nearly all of some sites' bytes have, or nothing. */
  private static List<String> shared(
      List<Site> sites, Function<Site, String> naming, ToDoubleFunction<Site> bytes) {
    double allBytes = sites.stream().mapToDouble(bytes).sum();
    return Insides.largest(sites, naming, bytes).stream()
        .filter(part -> !part.getKey().isEmpty() && part.getValue() >= NEARLY_ALL * allBytes)
        .map(part -> Names.fit(part.getKey(), COLUMNS))
        .toList();
  }

  private void others(List<Finding> causes, int top, Sheet sheet) {
    int named = Math.min(MAX_OTHERS, causes.size());
    List<String> lines = new ArrayList<>();
    for (Finding cause : causes.subList(0, named)) {
      String pace = Units.bytes(cause.pace().value()) + unit();
      lines.add(pace + " " + place(cause, COLUMNS - pace.length() - 1));
    }
    sheet.fact("Also growing", lines);
    Table table = new Table("More that grows", "rll").shownBy("view=growth");
    table.head(unit().strip(), "", "");
    causes.stream()
        .skip(named)
        .limit(top)
        .forEach(
            cause ->
                table.row(
                    Units.bytes(cause.pace().value()),
                    Figures.bytesMargin(cause.pace()),
                    place(cause, UsageTables.NAME_COLUMNS + 16)));
    table.leftOut(causes.size() - named - top, "");
    List<String> regions = kind == null ? verdict.growingRegions() : List.of();
    for (String region :
        regions.size() > 1
            ? regions.subList(0, Math.min(top, regions.size()))
            : List.<String>of()) {
      Estimate pace = verdict.regionGrowth(region).orElseThrow();
      table.row(Units.bytes(pace.value()), Figures.bytesMargin(pace), "in region " + region);
    }
    sheet.add(table);
  }

  private String place(Finding cause, int columns) {
    String what = cause.kind() == null ? "" : "of " + cause.kind() + " ";
    if (cause.sites().isEmpty()) {
      return what + "by the JVM's own count";
    }
    Site site = cause.sites().get(0);
    String at = sitesOfLine(cause).size() < cause.sites().size() ? "mostly at " : "at ";
    // An aside is a clause that can't be cut, so it may take a line more.
    return Names.fit(what + at + names.name(site), columns) + OffHeap.aside(site.key());
  }

  private void suspects(Sheet sheet) {
    List<String> lines = new ArrayList<>();
    judgement.suspects().stream()
        .filter(this::isShown)
        .limit(MAX_INSIDES)
        .forEach(
            suspect -> {
              String rise = "+" + Units.bytes(suspect.risenBytes());
              lines.add(rise + " " + place(suspect, COLUMNS - rise.length() - 1));
            });
    if (!lines.isEmpty() && judgement.suspectsMayBeGarbage()) {
      lines.add("No collection of the whole heap has seen these, so they may be garbage.");
    }
    sheet.fact("Rising", lines);
  }
}
