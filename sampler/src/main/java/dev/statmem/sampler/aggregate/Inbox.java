package dev.statmem.sampler.aggregate;

import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.resource.Resources;

/** All that the program's threads leave for the aggregator: samples, releases and losses. */
public final class Inbox {
  private final SampleQueue queue;
  private final StackSites stacks;
  private final Releases releases;
  private final Channel heap;
  private final Resources resources;

  public Inbox(
      SampleQueue queue, StackSites stacks, Releases releases, Channel heap, Resources resources) {
    this.queue = queue;
    this.stacks = stacks;
    this.releases = releases;
    this.heap = heap;
    this.resources = resources;
  }

  /** Takes in all that came before this call. */
  void drain(Admission admission, LiveTable live) {
    stacks.drain(heap, admission::admit);
    queue.drain(admission::admit);
    stacks.drained();
    releases.drain(live::release);
    admission.countLost(heap);
    for (Channel channel : resources.channels()) {
      admission.countLost(channel);
    }
  }

  void close() {
    stacks.close();
  }
}
