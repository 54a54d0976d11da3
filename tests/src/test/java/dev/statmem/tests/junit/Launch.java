package dev.statmem.tests.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** One run of the JUnit launcher, as a build tool would make it. */
final class Launch implements TestExecutionListener {
  /** How one test ended; its failure is "" if it passed. */
  record Ending(String method, String failure, Map<String, String> entry) {
    long bytes(String figure) {
      return Long.parseLong(entry.get("statmem." + figure + "Bytes"));
    }
  }

  private final Map<TestIdentifier, Map<String, String>> entries = new ConcurrentHashMap<>();
  private final List<Ending> endings = new CopyOnWriteArrayList<>();

  /** Runs a class, with configuration parameters written as {@code key=value}. */
  static Launch of(Class<?> tests, String... parameters) {
    LauncherDiscoveryRequestBuilder request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(selectClass(tests))
            .filters(EngineFilter.includeEngines("junit-jupiter"))
            .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
            .configurationParameter(
                "statmem.junit.engine", System.getProperty("scenario.engine", "auto"));
    Arrays.stream(parameters)
        .map(parameter -> parameter.split("=", 2))
        .forEach(pair -> request.configurationParameter(pair[0], pair[1]));
    Launch launch = new Launch();
    LauncherFactory.create().execute(request.build(), launch);
    return launch;
  }

  @Override
  public void reportingEntryPublished(TestIdentifier test, ReportEntry entry) {
    entries.computeIfAbsent(test, unused -> new HashMap<>()).putAll(entry.getKeyValuePairs());
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() || result.getThrowable().isPresent()) {
      endings.add(
          new Ending(
              test.getSource().orElse(null) instanceof MethodSource source
                  ? source.getMethodName()
                  : test.getDisplayName(),
              result.getThrowable().map(Throwable::toString).orElse(""),
              entries.getOrDefault(test, Map.of())));
    }
  }

  List<Ending> all() {
    return endings;
  }

  List<Ending> all(String method) {
    return endings.stream().filter(ending -> ending.method().equals(method)).toList();
  }

  Ending one(String method) {
    assertEquals(1, all(method).size(), endings::toString);
    return all(method).get(0);
  }

  Launch passed(int count) {
    assertEquals(
        List.of(), endings.stream().map(Ending::failure).filter(text -> !text.isEmpty()).toList());
    assertEquals(count, endings.size());
    return this;
  }
}
