package dev.statmem.junit;

import dev.statmem.Usage;
import dev.statmem.export.spi.Reports;
import dev.statmem.export.text.Figures;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Measures the body of each test. The annotations of this package switch it on, and so does JUnit's
 * auto-detection of extensions.
 *
 * <p>It shares a running sampler and leaves it running, or else starts one and closes it at the end
 * of the run.
 */
public final class StatmemExtension implements InvocationInterceptor {
  /** For JUnit to call. */
  public StatmemExtension() {}

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    intercept(Body.of(invocation, method), context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    intercept(Body.of(invocation, method), context);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    intercept(Body.of(invocation, test), context);
  }

  private static void intercept(Body body, ExtensionContext context) throws Throwable {
    TestRun run = TestRun.of(context);
    TestPlan plan = TestPlan.of(context, run.settings());
    for (int i = 0; i < plan.warmUps(); i++) {
      body.warmUp().execute();
    }
    Samplers.Lease lease;
    try {
      lease = run.samplers().lease(plan.name());
    } catch (IllegalStateException e) {
      if (plan.hasBudget()) {
        throw new IllegalStateException("Statmem can't check the budget. " + e.getMessage(), e);
      }
      run.warnOnce("Statmem measures no tests. " + e.getMessage());
      body.measured().execute();
      return;
    }
    Outcome outcome;
    String unseen;
    try (lease) {
      OtherThreads others = plan.hasBudget() ? new OtherThreads() : null;
      outcome = Trial.run(lease.sampler(), lease.region(), body, plan);
      unseen = others == null ? null : others.unseen(outcome, lease.sampler());
      run.samplers().noteSize(outcome);
    }
    if (plan.reported()) {
      run.page().add(plan.name(), outcome.profile());
    }
    context.publishReportEntry(entry(outcome.profile().heap(), plan));
    if (outcome.thrown() != null) {
      throw outcome.thrown();
    }
    Budgets.check(plan, outcome);
    if (unseen != null) {
      String warning =
          "The budget of "
              + plan.name()
              + " did not see what other threads allocated meanwhile: "
              + unseen
              + ". If that is the test's work, hand it over with Statmem.propagate or Statmem.capture.";
      context.publishReportEntry("statmem.warning", warning);
      System.err.println("statmem: WARNING: " + Reports.printable(warning));
    }
  }

  private static Map<String, String> entry(Usage usage, TestPlan plan) {
    Map<String, String> entry = new LinkedHashMap<>();
    String summary = "allocated " + Figures.bytes(usage.allocatedBytes());
    entry.put("statmem.allocatedBytes", Long.toString(Math.round(usage.allocatedBytes().value())));
    if (plan.keptAfter()) {
      summary += ", kept " + Figures.bytes(usage.liveBytes());
      entry.put("statmem.keptBytes", Long.toString(Math.round(usage.liveBytes().value())));
    }
    entry.put("statmem", summary);
    return entry;
  }
}
