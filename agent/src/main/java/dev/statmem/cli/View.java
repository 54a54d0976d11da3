package dev.statmem.cli;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.spi.Reports;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that choose what part of a profile is shown. picocli sets the fields. */
final class View {
  private static final int MAX_NAMES_LISTED = 20;

  @Option(
      names = "--region",
      paramLabel = "NAME",
      converter = Name.class,
      description = "Only what was allocated in this region, or one nested in it.")
  private @Nullable String region;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      converter = Name.class,
      description = "This resource kind, such as direct, in place of the heap.")
  private @Nullable String kind;

  @Option(
      names = "--top",
      paramLabel = "N",
      converter = Positive.class,
      description = "The most rows in a list (default: ${DEFAULT-VALUE}).")
  private int top = Reports.DEFAULT_TOP;

  @Option(
      names = "--own",
      paramLabel = "PACKAGE",
      split = ",",
      converter = Name.class,
      description =
          "Name each site by its innermost frame in these packages "
              + "(default: a guess in a report, and otherwise all outside the JDK).")
  private List<String> ownPackages = new ArrayList<>();

  @Option(names = "--markdown", description = "Print Markdown, as for the summary of a CI job.")
  private boolean markdown;

  Reports reports(PrintWriter out) {
    return new Reports(top, ownPackages, kind, markdown, out);
  }

  boolean hasKind() {
    return kind != null;
  }

  Profile of(Profile profile) {
    return region == null ? profile : profile.inRegion(region);
  }

  Verdict verdictOf(Profile profile) {
    return withOwnPackages(of(profile)).verdict();
  }

  Profile withOwnPackages(Profile profile) {
    return profile.withOwnPackages(ownPackages);
  }

  /** Returns whether what is shown grows: one resource kind, or anything. */
  boolean grows(Verdict verdict) {
    String shown = kind;
    return shown == null
        ? verdict.kind() == Verdict.Kind.GROWING
        : verdict.growingResourceKinds().contains(shown)
            || verdict.growingSites().stream().anyMatch(site -> shown.equals(site.resourceKind()));
  }

  /** Refuses a region or kind that none of the profiles has: an empty result would hide a typo. */
  void checkNames(List<Profile> profiles) throws IOException {
    if (region != null && profiles.stream().allMatch(each -> of(each).regions().isEmpty())) {
      throw absent("region", region, profiles, Profile::regions);
    }
    String named = kind;
    if (named != null && profiles.stream().allMatch(each -> each.sites(named).isEmpty())) {
      throw absent("resource kind", named, profiles, Profile::resourceKinds);
    }
  }

  private static IOException absent(
      String what, String name, List<Profile> profiles, Function<Profile, List<String>> names) {
    List<String> known = profiles.stream().map(names).flatMap(List::stream).distinct().toList();
    String listed =
        String.join(", ", known.subList(0, Math.min(known.size(), MAX_NAMES_LISTED)))
            + (known.size() > MAX_NAMES_LISTED ? ", ..." : "");
    return new IOException(
        "No sample has the "
            + what
            + " '"
            + name
            + "'. "
            + (known.isEmpty() ? "There are no " + what + "s." : "There are: " + listed));
  }

  static final class Name implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      if (text.isEmpty()) {
        throw new TypeConversionException("the name is empty");
      }
      return text;
    }
  }

  static final class Positive implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("0*[1-9]\\d{0,8}")) {
        throw new TypeConversionException("'" + text + "' is not a whole number above 0");
      }
      return Integer.valueOf(text);
    }
  }
}
