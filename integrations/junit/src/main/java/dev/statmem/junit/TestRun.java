package dev.statmem.junit;

import dev.statmem.internal.spi.Release;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;

/** What the tests of one run share. JUnit closes it after the last. */
@SuppressWarnings("deprecation") // Before 5.13, JUnit closes only a CloseableResource.
final class TestRun implements AutoCloseable, Store.CloseableResource {
  private final Settings settings;
  private final Samplers samplers;
  private final RunPage page;
  private final AtomicBoolean warned = new AtomicBoolean();

  private TestRun(Settings settings) {
    Release.require("statmem-junit", Release.VERSION);
    this.settings = settings;
    page = RunPage.of(settings.report());
    samplers = new Samplers(settings.engine());
  }

  static TestRun of(ExtensionContext context) {
    ExtensionContext root = context.getRoot();
    return root.getStore(Namespace.create(TestRun.class))
        .getOrComputeIfAbsent(TestRun.class, key -> new TestRun(Settings.of(root)), TestRun.class);
  }

  Settings settings() {
    return settings;
  }

  Samplers samplers() {
    return samplers;
  }

  RunPage page() {
    return page;
  }

  void warnOnce(String message) {
    if (!warned.getAndSet(true)) {
      System.err.println(message);
    }
  }

  @Override
  public void close() {
    samplers.close();
    try {
      page.write(settings.report());
    } catch (IOException e) {
      // The tests have their outcomes, which a missing page must not change.
      System.err.println("Statmem wrote no page of the tests to " + settings.report() + ": " + e);
    }
  }
}
