package dev.statmem.agent;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.http.Endpoint;
import dev.statmem.internal.spi.Backends;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** One {@code -javaagent} flag, from start to exit. Public for {@link Agent} in another loader. */
public final class Launch {
  private static final FileTemplate DEFAULT_OUT = new FileTemplate("statmem-%p.json");
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(5);

  /** What the hooks wait beyond a {@code holders-pause} that is given. */
  private static final Duration COLLECTION_LIMIT = Duration.ofMinutes(1);

  private static final String MARK_LABEL = "timer";

  // The JVM starts its agents one after another, on one thread.
  private static final Set<String> STARTED = new HashSet<>();

  private final AgentOptions options;
  private final Notes notes = new Notes(Warnings::print);
  private final Hooks hooks;
  private final Probes probes;
  private final boolean ownsSampler;
  private final Sampler sampler;
  private final OutFiles outFiles;

  // Guarded by this, so that no mark comes after the last snapshot.
  private boolean exiting;

  /**
   * Starts what the options ask for.
   *
   * @throws IllegalArgumentException if an option is wrong
   * @throws IllegalStateException if the sampler or the endpoint can't start
   */
  public static void run(String options, Instrumentation instrumentation) {
    // The same flag may come from JAVA_TOOL_OPTIONS and from the command line.
    if (STARTED.add(options)) {
      new Launch(AgentOptions.parse(options), instrumentation).start(isInherited(options));
    }
  }

  /** Returns whether the options came from the environment, as they will in every child JVM. */
  private static boolean isInherited(String options) {
    for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      String flags = Objects.requireNonNullElse(System.getenv(variable), "");
      if (flags.replaceAll("[\"']", "").contains("=" + options)) {
        return true;
      }
    }
    return false;
  }

  private Launch(AgentOptions options, Instrumentation instrumentation) {
    this.options = options;
    AgentSupport.useInstrumentation(instrumentation);
    hooks = new Hooks(instrumentation, StatmemAgent.class);
    hooks.publishApi(instrumentation);
    probes = new Probes(options, instrumentation, hooks, notes, /* forGood= */ true);
    probes.insert();
    Optional<Sampler> running = Statmem.current();
    ownsSampler = running.isEmpty() || (options.hasOutput() && Backends.isProvisional());
    sampler = ownsSampler ? startPaused(options) : running.get();
    if (!ownsSampler && options.sampler != SamplerOptions.defaults()) {
      notes.add(
          "An earlier -javaagent has started the sampler, so the sampler's settings and log= in"
              + " a later one are ignored.");
    }
    List<FileTemplate> outs = usesDefaultOut() ? List.of(DEFAULT_OUT) : options.outs;
    outFiles = new OutFiles(sampler, outs, options.filesKept, notes);
  }

  /** Pauses, so that the rest of our own start stays out of the profile. */
  private static Sampler startPaused(AgentOptions options) {
    // With no output named, the flag may be there only so that the program needn't self-attach.
    Sampler sampler =
        options.hasOutput()
            ? Statmem.start(options.sampler)
            : Backends.startProvisional(options.sampler);
    sampler.pause();
    return sampler;
  }

  /** Holders get a file even beside a log or an endpoint. */
  private boolean usesDefaultOut() {
    return options.outs.isEmpty() && (options.holders || (ownsSampler && !options.hasOutput()));
  }

  private void start(boolean inherited) {
    if (options.servesHttp()) {
      try {
        Warnings.print("Serving profiles at " + Endpoint.start(sampler, options.endpoint).uri());
      } catch (IOException e) {
        if (!inherited) {
          throw new IllegalStateException(e.getMessage(), e);
        }
        notes.add(
            "This JVM runs without an endpoint, since http= comes from the environment and a parent"
                + " JVM may hold the port. http=0 gives each JVM its own. "
                + e.getMessage());
      }
    }
    if (options.period != null) {
      outFiles.writeEvery(options.period);
    }
    if (options.markPeriod != null) {
      Ticker.start("statmem-marks", options.markPeriod, this::mark);
    }
    if (outFiles.hasAny()) {
      sampler.whenHeapIsNearlyFull(options.holders, this::writeFullHeap);
    }
    Duration limit =
        options.hasHolderPause()
            ? options.sampler.holderPause().plus(COLLECTION_LIMIT)
            : EXIT_LIMIT;
    Exit.install(hooks, notes, limit, this::exit);
    if (ownsSampler) {
      sampler.resume();
    }
  }

  private synchronized boolean mark() {
    if (!exiting) {
      Statmem.mark(MARK_LABEL);
    }
    return !exiting;
  }

  private void writeFullHeap(Profile profile) {
    List<Path> kept = outFiles.writeAndKeep(profile);
    if (!kept.isEmpty()) {
      Warnings.print("The heap is nearly full. Its profile is in " + kept.get(0) + ".");
    }
  }

  private Profile lastSnapshot() {
    if (options.sampler.maxLiveSamples() == 0) {
      return sampler.snapshot();
    }
    if (!options.hasHolderPause() && sampler instanceof SamplerServices services) {
      return services.snapshotWithin(EXIT_LIMIT, options.holders);
    }
    return options.holders ? sampler.snapshotWithHolders() : sampler.snapshotAfterGc();
  }

  private void exit(Runnable heapSeen) {
    synchronized (this) {
      exiting = true;
    }
    probes.review();
    if (Statmem.current().filter(sampler::equals).isEmpty()) {
      if (!options.hasOutput()) {
        return;
      }
      notes.add("The program closed the agent's sampler, so the profile ends there.");
    }
    if (outFiles.hasAny()) {
      List<Path> files = outFiles.finish(() -> seeHeap(heapSeen));
      if (usesDefaultOut() && !files.isEmpty()) {
        Warnings.print(
            "Wrote " + files.get(0) + ". Read it with: java -jar statmem.jar report FILE");
      }
    } else if (ownsLog()) {
      seeHeap(heapSeen); // For its collection, which makes the log's last live figures true.
    }
  }

  /** Ends the log straight after the last snapshot, so that both give the same verdict. */
  private Profile seeHeap(Runnable heapSeen) {
    try {
      return lastSnapshot();
    } finally {
      if (ownsLog() && sampler instanceof SamplerServices services) {
        services.endLog();
      }
      heapSeen.run();
    }
  }

  private boolean ownsLog() {
    return ownsSampler && options.sampler.log().isPresent();
  }
}
