package dev.statmem.sampler.host;

import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.follow.Following;
import dev.statmem.sampler.host.jmx.Registration;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.ClassSizes;
import dev.statmem.sampler.shim.Mallocs;

/** Does the periodic work that takes locks which the program's threads take too. */
public final class Housekeeper implements Runnable, AutoCloseable {
  private static final long ROUND_NANOS = 250_000_000;

  /** A budget's interval falls only as fast as it is looked at. */
  private static final long BUDGET_ROUND_NANOS = 100_000_000;

  private static final int ROUNDS_PER_THREAD_SWEEP = 4;
  private static final long CLOSE_MILLIS = 2_000;

  private final IntervalControl control;
  private final ThreadCells cells;
  private final Following following;
  private final Registration registration;
  private final ResidentGauge resident;
  private final ClassSizes classSizes;
  private final Counters counters;
  private final OwnThread thread = OwnThread.create("statmem-housekeeper", this);

  public Housekeeper(
      IntervalControl control,
      ThreadCells cells,
      Following following,
      Registration registration,
      ResidentGauge resident,
      ClassSizes classSizes,
      Counters counters) {
    this.control = control;
    this.cells = cells;
    this.following = following;
    this.registration = registration;
    this.resident = resident;
    this.classSizes = classSizes;
    this.counters = counters;
  }

  public void start() {
    thread.start();
  }

  @Override
  public void run() {
    for (long round = 1; !thread.isClosed(); round++) {
      try {
        OwnThread.rest(control.hasBudget() ? BUDGET_ROUND_NANOS : ROUND_NANOS);
        control.tick(System.nanoTime());
        if (round % ROUNDS_PER_THREAD_SWEEP == 0) {
          cells.sweep();
          following.sweep();
        }
        counters.firstFailures().collect();
        registration.registerSoonIfDue();
        resident.readIfDue();
        classSizes.calibrate();
        Mallocs.catchUp();
      } catch (Throwable failure) {
        counters.contain(failure);
      }
    }
  }

  @Override
  public void close() {
    thread.close(CLOSE_MILLIS);
  }
}
