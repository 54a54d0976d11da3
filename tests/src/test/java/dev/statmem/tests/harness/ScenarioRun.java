package dev.statmem.tests.harness;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** A child JVM that has run some scenarios, each of which becomes a test of its own. */
public final class ScenarioRun {
  private final String title;
  private final Command.Result result;
  private final List<DynamicNode> tests = new ArrayList<>();

  /** Each scenario must say that it passed, so one that never ran fails. */
  ScenarioRun(String title, List<String> names, Command.Result result) {
    this.title = title;
    this.result = result;
    for (String name : names) {
      and(name, child -> assertPassed(name, child));
    }
    and("the JVM ends well", Command.Result::ok);
  }

  static void assertPassed(String name, Command.Result child) {
    assertTrue(
        child.out().contains(Scenarios.PASSED + name + " in "),
        () -> name + " did not pass:\n" + child.out() + child.err());
  }

  /**
   * Adds a test of what the child left. It looks at once, before the next child can change that.
   */
  public ScenarioRun and(String name, ThrowingConsumer<Command.Result> check) {
    try {
      check.accept(result);
      tests.add(dynamicTest(name, () -> {}));
    } catch (Throwable failure) {
      tests.add(
          dynamicTest(
              name,
              () -> {
                throw failure;
              }));
    }
    return this;
  }

  public DynamicNode tests() {
    return dynamicContainer(title, tests);
  }
}
