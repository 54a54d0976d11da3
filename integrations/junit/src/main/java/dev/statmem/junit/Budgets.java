package dev.statmem.junit;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.text.SiteGroup;
import dev.statmem.junit.TestPlan.Budget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;

/** Holds an outcome to its budgets. A test passes only if it is known to be within them. */
final class Budgets {
  private static final int MAX_SITES = 5;
  private static final int MAX_FRAMES = 10;

  /** One of the things that a budget can limit. */
  private enum Figure {
    ALLOCATED("allocated", Usage::allocatedBytes, Usage::allocatedObjects),
    KEPT("kept", Usage::liveBytes, Usage::liveObjects),
    HELD("at one time held", Usage::liveBytes, Usage::liveObjects);

    final String verb;

    @SuppressWarnings("ImmutableEnumChecker")
    final Function<Usage, Estimate> bytes;

    @SuppressWarnings("ImmutableEnumChecker")
    final Function<Usage, Estimate> objects;

    Figure(String verb, Function<Usage, Estimate> bytes, Function<Usage, Estimate> objects) {
      this.verb = verb;
      this.bytes = bytes;
      this.objects = objects;
    }
  }

  private Budgets() {}

  static void check(TestPlan plan, Outcome outcome) {
    List<String> failures = new ArrayList<>();
    if (plan.allocates() != null) {
      check(plan.allocates(), Figure.ALLOCATED, outcome.profile(), outcome, failures);
    }
    if (plan.keeps() != null) {
      Health health = outcome.profile().health();
      if (!health.liveTracking()) {
        failures.add(unchecked(plan.keeps(), "the sampler has live tracking switched off"));
      } else if (!health.liveBackedByCollection()) {
        failures.add(unchecked(plan.keeps(), "no full collection could be run " + health.notes()));
      } else {
        check(plan.keeps(), Figure.KEPT, outcome.profile(), outcome, failures);
      }
    }
    if (plan.peaks() != null && !outcome.profile().health().liveTracking()) {
      failures.add(unchecked(plan.peaks(), "the sampler has live tracking switched off"));
    } else if (plan.peaks() != null) {
      // With no look, the test has allocated less than its budget in all.
      Profile peak = Objects.requireNonNullElse(outcome.peak(), outcome.profile());
      check(plan.peaks(), Figure.HELD, peak, outcome, failures);
    }
    if (!failures.isEmpty()) {
      AssertionError error = new AssertionError(String.join("\n", failures));
      // Printed below the message, our own frames would seem to be part of the last site.
      error.setStackTrace(new StackTraceElement[0]);
      throw error;
    }
  }

  private static void check(
      Budget budget, Figure figure, Profile profile, Outcome outcome, List<String> failures) {
    Estimate bytes = figure.bytes.apply(profile.heap());
    if (outcome.doubt() != null) {
      failures.add(unchecked(budget, outcome.doubt()));
    } else if (Math.round(bytes.high()) > budget.maxBytes()) {
      // Live samples are thinned past the sampler's caps, which leaves an estimate.
      boolean over = Math.round(bytes.low()) > budget.maxBytes();
      failures.add(
          String.format(
                  Locale.ROOT,
                  "%s: the test %s %s, %s its budget of %,d.",
                  budget.annotation(),
                  figure.verb,
                  amount(figure, profile.heap()),
                  over ? "over" : "which may be over",
                  budget.maxBytes())
              + topSites(figure, profile));
    }
  }

  private static String unchecked(Budget budget, String reason) {
    return budget.annotation() + " can't be checked: " + reason + ".";
  }

  private static String amount(Figure figure, Usage usage) {
    Estimate bytes = figure.bytes.apply(usage);
    long objects = Math.round(figure.objects.apply(usage).value());
    return bytes.high() - bytes.low() < 0.5
        ? String.format(
            Locale.ROOT,
            "%,.0f bytes in %,d object%s",
            bytes.value(),
            objects,
            objects == 1 ? "" : "s")
        : String.format(Locale.ROOT, "between %,.0f and %,.0f bytes", bytes.low(), bytes.high());
  }

  private static String topSites(Figure figure, Profile profile) {
    Function<SiteGroup, Double> size = group -> figure.bytes.apply(group.usage()).value();
    List<SiteGroup> groups =
        SiteGroup.of(profile, null, Budgets::describe).stream()
            .filter(group -> size.apply(group) > 0)
            .sorted(Comparator.comparing(size).reversed().thenComparing(SiteGroup::name))
            .toList();
    StringBuilder text = new StringBuilder();
    for (SiteGroup group : groups.subList(0, Math.min(MAX_SITES, groups.size()))) {
      text.append("\n  ").append(amount(figure, group.usage())).append(": ").append(group.name());
    }
    if (groups.size() > MAX_SITES) {
      text.append("\n  and ").append(groups.size() - MAX_SITES).append(" smaller sites");
    }
    return text.toString();
  }

  /** Returns the type and the stack, as a stack trace prints it. The test's frame always shows. */
  private static String describe(Site site) {
    StringBuilder text = new StringBuilder(site.type());
    List<Frame> stack = site.stack();
    for (int i = 0; i < stack.size(); i++) {
      if (i < MAX_FRAMES - 1 || i == stack.size() - 1) {
        text.append("\n\tat ").append(stack.get(i));
      } else if (i == MAX_FRAMES - 1) {
        text.append("\n\t...");
      }
    }
    return text.toString();
  }
}
