package dev.statmem.agent.launch;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.agent.launch.OutFile.Occasion;
import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.StatmemAgent;
import dev.statmem.export.http.Endpoint;
import dev.statmem.internal.spi.Backends;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** One {@code -javaagent} flag, from start to exit. */
public final class Launch {
  private static final FileTemplate DEFAULT_OUT = new FileTemplate("statmem-%p.json");
  private static final Duration EXIT_LIMIT = Duration.ofSeconds(5);

  /** What the hooks wait beyond a {@code holders-pause} that is given. */
  private static final Duration COLLECTION_LIMIT = Duration.ofMinutes(1);

  // The JVM starts its agents one after another, on one thread.
  private static final Set<String> STARTED = new HashSet<>();

  private final AgentOptions options;
  private final Notes notes = new Notes(Warnings::print);
  private final Hooks hooks;
  private final Probes probes;
  private final boolean ownsSampler;
  private final Sampler sampler;
  private final SamplerServices services;
  private final OutFiles outFiles;
  private final Duration exitLimit;

  // These belong to the leak watch's thread.
  private boolean leakTold;
  private boolean errorTold;

  // Guarded by this, so that no mark comes after the last snapshot.
  private boolean exiting;

  /**
   * Starts what the options ask for.
   *
   * @throws IllegalArgumentException if an option is wrong
   * @throws IllegalStateException if the sampler can't start
   */
  public static void run(String options, Instrumentation instrumentation) {
    // The same flag may come from JAVA_TOOL_OPTIONS and from the command line.
    if (STARTED.add(options)) {
      new Launch(AgentOptions.parse(options), instrumentation).start();
    }
  }

  private Launch(AgentOptions options, Instrumentation instrumentation) {
    this.options = options;
    AgentSupport.useInstrumentation(instrumentation);
    hooks = new Hooks(instrumentation, StatmemAgent.class);
    publishApi(instrumentation);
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
    outFiles = new OutFiles(outs, options.filesKept, notes);
    services = SamplerServices.of(sampler);
    exitLimit =
        options.hasHolderPause()
            ? options.sampler.holderPause().plus(COLLECTION_LIMIT)
            : EXIT_LIMIT;
  }

  /** Lets other copies of the API find this one, unless an earlier agent has done so. */
  private void publishApi(Instrumentation instrumentation) {
    BiFunction<Object, Class<?>, Object> mirror =
        (running, type) -> Mirror.of(running, type, instrumentation);
    hooks.connect("mirror", mirror);
    hooks.connect("api", Statmem.class);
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

  private void start() {
    for (Path kept : outFiles.keepEarlierRun()) {
      Warnings.print(
          "The last run may have died of a leak or a full heap. Its profile is now " + kept + ".");
    }
    if (options.servesHttp()) {
      try {
        Warnings.print("Serving profiles at " + Endpoint.start(sampler, options.endpoint).uri());
      } catch (IOException e) {
        notes.add("This JVM runs without an endpoint. " + e.getMessage());
      }
    }
    if (options.period != null) {
      Ticker.start("statmem-writer", options.period, this::writePeriodic);
    }
    if (options.markPeriod != null) {
      Ticker.start("statmem-marks", options.markPeriod, this::mark);
    }
    if (options.watchSearches() != Holders.IF_BRIEF) {
      services.setWatchSearches(options.watchSearches());
    }
    if (outFiles.hasAny()) {
      services.whenVerdictChanges(this::writeNews);
    }
    if (outFiles.hasAny()) {
      sampler.whenHeapIsNearlyFull(false, this::writeFullHeap);
    }
    if (options.holders) {
      sampler.whenHeapIsNearlyFull(true, profile -> outFiles.write(profile, Occasion.FULL_HEAP));
    }
    Exit.install(hooks, notes, exitLimit, this::exit);
    if (ownsSampler) {
      sampler.resume();
    }
  }

  private boolean writePeriodic() {
    outFiles.write(services.snapshot(SnapshotRequest.AS_OF_LAST_COLLECTION), Occasion.PERIOD);
    return true;
  }

  private synchronized boolean mark() {
    if (!exiting) {
      Statmem.mark(SamplerServices.TIMER_LABEL);
    }
    return !exiting;
  }

  private boolean writeNews(Profile profile, boolean confirmed, boolean nearlyFull) {
    List<Path> files = outFiles.write(profile, nearlyFull ? Occasion.FULL_HEAP : Occasion.NEWS);
    if (confirmed && !leakTold && !files.isEmpty()) {
      leakTold = true;
      Warnings.print("Memory is GROWING. " + files.get(0) + " says where, and is kept up to date.");
    }
    String error = AgentSupport.errorOutsideHeap(profile);
    if (error != null && !errorTold && !files.isEmpty()) {
      errorTold = true;
      Warnings.print(
          "There was an OutOfMemoryError (" + error + "). " + files.get(0) + " says where.");
    }
    return !files.isEmpty();
  }

  private void writeFullHeap(Profile profile) {
    List<Path> files = outFiles.write(profile, Occasion.FULL_HEAP);
    if (!files.isEmpty()) {
      Warnings.print(
          "The heap is nearly full, or has run out. Its profile is in " + files.get(0) + ".");
    }
  }

  private void exit(Runnable heapSeen) {
    services.noteExit();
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
      List<Path> files = outFiles.write(seeHeap(heapSeen), Occasion.EXIT);
      if (usesDefaultOut() && !files.isEmpty()) {
        Warnings.print(
            "Wrote " + files.get(0) + ". Read it with: java -jar statmem.jar report FILE");
      }
    } else if (ownsLog()) {
      seeHeap(heapSeen); // For its collection, which makes the log's last live figures true.
    }
  }

  private Profile seeHeap(Runnable heapSeen) {
    try {
      SnapshotRequest request = options.lastSnapshot(Collect.BRIEF_OR_ROUND, exitLimit);
      Profile last = services.snapshot(ownsLog() ? request.endingLog() : request);
      return last.health().failed()
          ? services.snapshot(SnapshotRequest.AS_OF_LAST_COLLECTION)
          : last;
    } finally {
      heapSeen.run();
    }
  }

  private boolean ownsLog() {
    return ownsSampler && options.sampler.log().isPresent();
  }
}
