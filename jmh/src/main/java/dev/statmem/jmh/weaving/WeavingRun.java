package dev.statmem.jmh.weaving;

import com.sun.management.OperatingSystemMXBean;
import dev.statmem.examples.workloads.H2Workload;
import dev.statmem.examples.workloads.JacksonWorkload;
import dev.statmem.examples.workloads.JavacWorkload;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.IntToLongFunction;

/** One child JVM of {@link WeavingBenchmark}: runs a program, and prints what each phase cost. */
public final class WeavingRun {
  static final String GOOGLE_PROPERTY = "weaving.google";

  private static final int WARM_UP_BATCHES = 6;
  private static final int MEASURED_BATCHES = 2;

  /** The programs, with the rounds that make a batch of about 0.2 s once they are compiled. */
  enum Program {
    H2(H2Workload::run, 10),
    JACKSON(JacksonWorkload::run, 20),
    JAVAC(JavacWorkload::run, 3);

    @SuppressWarnings("ImmutableEnumChecker") // References to static methods.
    private final IntToLongFunction workload;

    private final int roundsPerBatch;

    Program(IntToLongFunction workload, int roundsPerBatch) {
      this.workload = workload;
      this.roundsPerBatch = roundsPerBatch;
    }
  }

  private WeavingRun() {}

  /** Prints a checksum and CPU seconds: up to main, up to the first result, a warm batch, all. */
  public static void main(String[] args) {
    if (Boolean.getBoolean(GOOGLE_PROPERTY)) {
      GoogleRecorder.install();
    }
    double atMain = processSeconds();
    Program program = Program.valueOf(args[0]);
    long checksum = program.workload.applyAsLong(1);
    double afterFirstRound = processSeconds();
    // The JIT is busy for minutes, so warm batches are timed on this thread alone.
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long warmNanos = Long.MAX_VALUE;
    for (int batch = -WARM_UP_BATCHES; batch < MEASURED_BATCHES; batch++) {
      long startNanos = threads.getCurrentThreadCpuTime();
      checksum = 31 * checksum + program.workload.applyAsLong(program.roundsPerBatch);
      if (batch >= 0) {
        warmNanos = Math.min(warmNanos, threads.getCurrentThreadCpuTime() - startNanos);
      }
    }
    System.out.println(
        checksum
            + " "
            + atMain
            + " "
            + afterFirstRound
            + " "
            + warmNanos / 1e9
            + " "
            + processSeconds());
  }

  private static double processSeconds() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime()
        / 1e9;
  }
}
