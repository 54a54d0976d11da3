package dev.statmem.examples;

import dev.statmem.Sample;
import dev.statmem.SampleListener;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds on lifetime callbacks: counts how many sessions were made, survived and died. */
public final class CountLifetimes {
  private CountLifetimes() {}

  private record Session(int id) {}

  /** Its calls come on one thread, and closing the subscription publishes the counts. */
  private static final class SessionCounter implements SampleListener<Sample> {
    int born;
    int survived;
    int died;

    @Override
    public @Nullable Sample onAllocation(Sample sample) {
      if (!sample.type().equals(Session.class.getName())) {
        return null;
      }
      born++;
      return sample;
    }

    @Override
    public void onSurvival(Sample sample) {
      survived++;
    }

    @Override
    public void onDeath(Sample sample) {
      died++;
    }
  }

  public static void main(String[] args) {
    SessionCounter counter = new SessionCounter();
    List<Session> sessions = new ArrayList<>();
    try (Sampler sampler = Statmem.start(SamplerOptions.defaults().withIntervalBytes(0));
        Subscription unused = sampler.subscribe(counter)) {
      open(sessions, 1_000);
      sessions.subList(0, 600).clear();
      sampler.snapshotAfterGc();
    }
    System.out.printf(
        "%d born, %d survived, %d died; %d are open%n",
        counter.born, counter.survived, counter.died, sessions.size());
  }

  private static void open(List<Session> sessions, int count) {
    for (int id = 0; id < count; id++) {
      sessions.add(new Session(id));
    }
  }
}
