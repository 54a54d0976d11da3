package dev.statmem.agent.attach;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.agent.attach.VisitFolder.Message;
import dev.statmem.agent.launch.AgentOptions;
import dev.statmem.agent.launch.FileTemplate;
import dev.statmem.agent.launch.Notes;
import dev.statmem.agent.launch.Probes;
import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.StatmemAgent;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One {@code statmem attach}, as its target runs it. It ends when it is told to, when the command
 * has died, or when the JVM exits, and takes away its threads and its weaving.
 */
public final class Visit {
  private static final long POLL_NANOS = 50_000_000;
  private static final Duration COLLECTION_LIMIT = Duration.ofSeconds(5);
  private static final long EXIT_LIMIT_NANOS = 5_000_000_000L;
  private static final String NEWER_ONLY =
      "Statmem was attached to a running program, and sampled only what was allocated after that.";

  private final VisitFolder folder;
  private final Instrumentation instrumentation;
  private final Notes notes = new Notes(note -> {});
  private final Thread thread = AgentSupport.newUnsampledThread("statmem-attach", this::run);
  private final Thread exitHook = AgentSupport.newUnsampledThread("statmem-hook", this::holdExit);
  private volatile boolean exiting;

  // These belong to the visit's thread.
  private @Nullable Probes probes;
  private @Nullable Sampler sampler;

  private Visit(VisitFolder folder, Instrumentation instrumentation) {
    this.folder = folder;
    this.instrumentation = instrumentation;
  }

  /** Called by {@link AttachEntry}. */
  public static void begin(String path, Instrumentation instrumentation) throws IOException {
    VisitFolder folder = new VisitFolder(Path.of(path));
    // Not even a thread of ours can run without it.
    if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
      folder.send(Message.FAILED, "Its runtime lacks the module jdk.management. Link that in.");
      folder.send(Message.DONE, "");
    } else {
      new Visit(folder, instrumentation).thread.start();
    }
  }

  /**
   * Checks options in the command, before anything is attached.
   *
   * @throws IllegalArgumentException with the cause
   */
  public static void check(String options, List<Path> outs) {
    try {
      AgentOptions.parse(options);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Objects.requireNonNull(e.getCause()).getMessage(), e);
    }
    for (Path out : outs) {
      Format.of(new FileTemplate(out.toString().replace("%", "%%")).writable());
    }
  }

  private void run() {
    String failure = null;
    try {
      Runtime.getRuntime().addShutdownHook(exitHook);
      visit(AgentOptions.parse(Objects.requireNonNull(folder.receive(Message.OPTIONS))));
    } catch (Throwable e) {
      failure = e instanceof IllegalStateException ? e.getMessage() : e.toString();
    }
    try {
      leave();
    } catch (Throwable e) {
      failure = "Statmem could not be taken out again: " + e;
    }
    try {
      if (failure != null) {
        folder.send(Message.FAILED, failure);
      }
      folder.send(Message.DONE, exiting ? "The JVM is exiting, so the profile ends early." : "");
    } catch (IOException | RuntimeException | Error e) {
      // The command then sees that the folder has gone.
      folder.delete();
    }
    if (!folder.isClaimed()) {
      folder.delete();
    }
  }

  private void visit(AgentOptions options) throws IOException, ReflectiveOperationException {
    OtherSampler other;
    // Of two attaches at once, the second reads the first's sampler.
    synchronized (Visit.class) {
      other = OtherSampler.find(instrumentation);
      if (other == null) {
        start(options);
      }
    }
    if (other != null) {
      folder.send(Message.READING, String.join(", --", options.ignoredByARunningSampler()));
    }
    if (!awaitStop(options.markPeriod(), other)) {
      return;
    }
    // The JVM's exit waits only so long.
    Duration limit = options.holders() && !exiting ? SnapshotRequest.NO_LIMIT : COLLECTION_LIMIT;
    SnapshotRequest request = options.lastSnapshot(Collect.ROUND, limit);
    if (other != null) {
      Profiles.write(other.snapshot(request), folder.profile());
    } else {
      Objects.requireNonNull(probes).review();
      Profile last = SamplerServices.of(Objects.requireNonNull(sampler)).snapshot(request);
      Profiles.write(notes.addTo(last), folder.profile());
    }
  }

  private void start(AgentOptions options) throws IOException {
    AgentSupport.useInstrumentation(instrumentation);
    Hooks hooks = new Hooks(instrumentation, StatmemAgent.class);
    probes = new Probes(options, instrumentation, hooks, notes, /* forGood= */ false);
    probes.insert();
    sampler = Statmem.start(options.sampler());
    // Only the last profile is read, so the watch need not copy the process.
    if (!options.holders()) {
      SamplerServices.of(sampler).setWatchSearches(options.watchSearches());
    }
    notes.add(
        options.holders() ? NEWER_ONLY : NEWER_ONLY + " --holders explains the rest of the heap.");
    boolean slow = sampler.health().engine() == Engine.BYTECODE;
    folder.send(
        Message.STARTED, slow ? "It runs the bytecode engine, which slows the program." : "");
  }

  /** Returns false if the command has died. */
  private boolean awaitStop(@Nullable Duration markPeriod, @Nullable OtherSampler other)
      throws IOException, ReflectiveOperationException {
    long markedNanos = System.nanoTime();
    while (folder.isClaimed()) {
      if (exiting || folder.receive(Message.STOP) != null) {
        return true;
      }
      if (markPeriod != null
          && Duration.ofNanos(System.nanoTime() - markedNanos).compareTo(markPeriod) >= 0) {
        if (other != null) {
          other.mark(SamplerServices.TIMER_LABEL);
        } else {
          Statmem.mark(SamplerServices.TIMER_LABEL);
        }
        markedNanos = System.nanoTime();
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return false;
  }

  private void leave() {
    synchronized (Visit.class) {
      try {
        if (sampler != null) {
          sampler.close();
        }
      } finally {
        if (probes != null && !exiting) {
          probes.remove();
        }
      }
    }
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException exitHasBegun) {
      // The hook ends when the command does.
    }
  }

  /** A container's folder goes with its JVM, so that waits until the command has the profile. */
  private void holdExit() {
    exiting = true;
    long startNanos = System.nanoTime();
    while (folder.isClaimed() && System.nanoTime() - startNanos < EXIT_LIMIT_NANOS) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
