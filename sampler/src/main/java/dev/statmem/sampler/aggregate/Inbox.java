package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * All that the program's threads leave for the aggregator: samples, releases, losses and errors.
 */
public final class Inbox {
  private final SampleQueue queue;
  private final StackSites stacks;
  private final Releases releases;
  private final Channel heap;
  private final Resources resources;
  private final MallocSamples mallocs;
  private final ErrorWatch errors;

  public Inbox(
      SampleQueue queue,
      StackSites stacks,
      Releases releases,
      Channel heap,
      Resources resources,
      MallocSamples mallocs,
      ErrorWatch errors) {
    this.queue = queue;
    this.stacks = stacks;
    this.releases = releases;
    this.heap = heap;
    this.resources = resources;
    this.mallocs = mallocs;
    this.errors = errors;
  }

  /** Takes in all that came before this call. */
  void drain(Admission admission, LiveTable live, long timeNanos) {
    errors.look(timeNanos);
    mallocs.drain(admission, live);
    stacks.drain(heap, admission::admit);
    queue.drain(admission::admit);
    stacks.drained();
    admission.drained();
    releases.drain(live::release);
    admission.countLost(heap);
    for (Channel channel : resources.channels()) {
      admission.countLost(channel);
    }
  }

  @Nullable OutOfMemory outOfMemory() {
    return errors.latest();
  }

  void close() {
    stacks.close();
  }
}
