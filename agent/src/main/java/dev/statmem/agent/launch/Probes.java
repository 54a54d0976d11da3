package dev.statmem.agent.launch;

import dev.statmem.agent.offheap.DirectBuffers;
import dev.statmem.agent.offheap.MetaspaceLoans;
import dev.statmem.agent.offheap.OffHeapKinds;
import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.Landmarks;
import dev.statmem.agent.weave.Weaving;
import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the options have woven into a program: landmarks, and the resource kinds. */
public final class Probes {
  private final Hooks hooks;
  private final Notes notes;
  private final Landmarks landmarks;
  private final @Nullable OffHeapKinds offHeap;
  private final Weaving weaving;
  private final long earlierFailures;
  private final AgentOptions options;

  /**
   * @param forGood whether they will never be removed
   */
  public Probes(
      AgentOptions options,
      Instrumentation instrumentation,
      Hooks hooks,
      Notes notes,
      boolean forGood) {
    this.options = options;
    this.hooks = hooks;
    this.notes = notes;
    earlierFailures = hooks.failures();
    if (!hooks.connectRegions() && !forGood) {
      notes.add(
          "The JVM's own agent keeps landmarks and resource kinds, though its sampler is closed.");
    }
    landmarks = new Landmarks(options.landmarks, notes::add);
    offHeap = options.offHeap ? OffHeapKinds.connect(instrumentation, notes::add) : null;
    List<Weaving.Part> parts = new ArrayList<>();
    if (!options.landmarks.isEmpty()) {
      parts.add(landmarks);
    }
    if (offHeap != null) {
      parts.add(offHeap);
    }
    DirectBuffers direct = options.direct ? DirectBuffers.connect(hooks, notes::add) : null;
    if (direct != null && forGood && parts.isEmpty()) {
      direct.redefine(instrumentation);
    } else if (direct != null) {
      parts.add(direct);
    }
    if (forGood && AgentSupport.metaspaceLimitBytes() > 0) {
      parts.add(new MetaspaceLoans(AgentSupport.metaspaceLimitBytes()));
    }
    weaving = new Weaving(instrumentation, parts, notes::add);
  }

  /**
   * Puts them in.
   *
   * @throws IllegalStateException if {@code malloc} was asked for, and can't be followed
   */
  public void insert() {
    if (options.malloc) {
      AgentSupport.followMalloc(options.sampler.intervalBytes());
    }
    weaving.apply();
  }

  /** Notes what has gone wrong with them so far. */
  public void review() {
    landmarks.noteUnmatched();
    long failures = hooks.failures() - earlierFailures;
    if (failures > 0) {
      notes.add(failures + " calls for landmarks or off-heap memory failed, and are missing.");
    }
  }

  public void remove() {
    if (options.malloc) {
      AgentSupport.stopMalloc();
    }
    hooks.disconnect();
    if (offHeap != null) {
      offHeap.disconnect();
    }
    weaving.undo();
  }
}
