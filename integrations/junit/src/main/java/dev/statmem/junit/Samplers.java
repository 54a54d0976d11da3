package dev.statmem.junit;

import dev.statmem.Engine;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.internal.spi.Checks;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lends each test the running sampler and a region that no other running test has. */
final class Samplers {
  /** The region around every test. A sampler of our own captures no stack outside it. */
  static final String ALL_TESTS = "junit";

  /** Half of a sampler's region names. Later tests share a few, by turns. */
  private static final int MAX_OWN_NAMES = 5_000;

  /** Snapshots take longer as sites pile up, so our own sampler is replaced past this many. */
  private static final int RENEWAL_SITES = 1_500;

  /** The same for the bytecode engine, which takes seconds to start. */
  private static final int WOVEN_RENEWAL_SITES = 20_000;

  private static final int MAX_SITES = 1 << 18;

  /** Kept bytes are exact up to this many samples, which take about a tenth of a small heap. */
  private static final int MAX_LIVE_SAMPLES =
      (int) Math.min(1 << 18, Runtime.getRuntime().maxMemory() / 2048);

  /** One test's use of a sampler. */
  final class Lease implements AutoCloseable {
    private final Sampler sampler;
    private final String region;

    private Lease(Sampler sampler, String region) {
      this.sampler = sampler;
      this.region = region;
    }

    Sampler sampler() {
      return sampler;
    }

    String region() {
      return region;
    }

    @Override
    public void close() {
      synchronized (Samplers.this) {
        openRegions.remove(region);
      }
    }
  }

  private final Engine engine;

  // Guarded by this.
  private final Set<String> openRegions = new HashSet<>();
  private @Nullable Sampler own;
  private @Nullable IllegalStateException startFailure;
  private int nameCount;
  private boolean renewalDue;

  Samplers(Engine engine) {
    this.engine = engine;
  }

  /**
   * Starts a sampler if none is running.
   *
   * @throws IllegalStateException if none can start
   */
  synchronized Lease lease(String testName) {
    if (openRegions.isEmpty() && renewalDue) {
      close();
    }
    Sampler sampler = Statmem.current().orElseGet(this::start);
    String name = nameCount++ < MAX_OWN_NAMES ? testName : "a later test";
    String region = name;
    for (int copy = 2; !openRegions.add(region); copy++) {
      region = Checks.shorten(name + " #" + copy);
    }
    return new Lease(sampler, region);
  }

  synchronized void noteSize(Outcome outcome) {
    boolean woven = outcome.profile().health().engine() == Engine.BYTECODE;
    renewalDue = outcome.samplerSiteCount() > (woven ? WOVEN_RENEWAL_SITES : RENEWAL_SITES);
  }

  /** Closes the sampler that we started, if any. */
  synchronized void close() {
    if (own != null) {
      own.close();
      own = null;
    }
  }

  private Sampler start() {
    if (startFailure != null) {
      throw startFailure;
    }
    try {
      own =
          Statmem.start(
              SamplerOptions.defaults()
                  .withEngine(engine)
                  .withLeakWatch(false)
                  .withOnlyRegions(ALL_TESTS)
                  .withMaxSites(MAX_SITES)
                  .withMaxLiveSamples(MAX_LIVE_SAMPLES));
    } catch (IllegalStateException e) {
      startFailure = e;
      throw e;
    }
    nameCount = 0;
    renewalDue = false;
    return own;
  }
}
