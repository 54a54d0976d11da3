package dev.statmem.jmh.compare;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.SiteTotals;
import dev.statmem.jmh.common.SmallObjects;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import jdk.jfr.Recording;
import one.profiler.AsyncProfiler;
import one.profiler.Counter;

/** Works one profiler inside the measured JVM. It starts switched off. */
interface Control {
  /** Switches the profiler, which is in the other state. */
  void switchTo(boolean on) throws IOException;

  /** Returns what the profiler, which is switched off, makes of this work alone. */
  default SiteTotals profile(Callable<?> work) throws Exception {
    throw new UnsupportedOperationException("This row takes no samples.");
  }

  /** Returns for how long the work must run after switching on, until the cost is steady. */
  default long settlingNanos() {
    return 0;
  }

  static Control of(Profiler profiler, long intervalBytes, String jfrThrottle) {
    // The leak watch costs by the clock and not by the byte, and has a benchmark of its own.
    SamplerOptions options =
        SamplerOptions.defaults().withIntervalBytes(intervalBytes).withLeakWatch(false);
    return switch (profiler) {
      case NONE -> on -> {};
      case PAUSED ->
          on -> {
            if (on) {
              Statmem.start(options.withEngine(Engine.JVMTI)).pause();
            } else {
              Statmem.current().orElseThrow().close();
            }
          };
      case JVMTI, JVM_WALK -> new OfStatmem(options.withEngine(Engine.JVMTI));
      case BUDGET -> new OfBudget(options.withEngine(Engine.JVMTI));
      case BYTECODE -> new OfStatmem(options.withEngine(Engine.BYTECODE));
      case ASYNC_PROFILER -> new OfAsyncProfiler(intervalBytes);
      case JFR -> new OfJfr(jfrThrottle);
    };
  }

  /** Statmem, with either engine. */
  final class OfStatmem implements Control {
    private final Sampler sampler;

    OfStatmem(SamplerOptions options) {
      // The JIT compiles the sampler after some 20,000 samples, which a short warm-up never takes.
      sampler = Statmem.start(options.withIntervalBytes(16 << 10));
      SmallObjects.allocate(400 << 20);
      sampler.setIntervalBytes(options.intervalBytes());
      sampler.pause();
    }

    @Override
    public void switchTo(boolean on) {
      if (on) {
        sampler.resume();
      } else {
        sampler.pause();
      }
    }

    @Override
    public SiteTotals profile(Callable<?> work) throws Exception {
      Profile before = sampler.snapshot();
      sampler.resume();
      work.call();
      sampler.pause();
      return SiteTotals.of(sampler.snapshot().since(before));
    }
  }

  /** Statmem under a budget. A pause would look like calm to that, so it starts and closes. */
  final class OfBudget implements Control {
    private static final int SAMPLES_PER_SECOND = 100;

    private final SamplerOptions options;

    OfBudget(SamplerOptions options) {
      new OfStatmem(options).sampler.close();
      this.options = options.withMaxSamplesPerSecond(SAMPLES_PER_SECOND);
    }

    @Override
    public void switchTo(boolean on) {
      if (on) {
        Statmem.start(options);
      } else {
        Statmem.current().orElseThrow().close();
      }
    }

    @Override
    public long settlingNanos() {
      return 120_000_000;
    }
  }

  /** async-profiler, following live objects as Statmem does. */
  final class OfAsyncProfiler implements Control {
    private final AsyncProfiler profiler = AsyncProfiler.getInstance();
    private final String options;

    OfAsyncProfiler(long intervalBytes) {
      options = "alloc=" + intervalBytes + ",live";
    }

    @Override
    public void switchTo(boolean on) throws IOException {
      profiler.execute(on ? "resume," + options : "stop");
    }

    @Override
    public SiteTotals profile(Callable<?> work) throws Exception {
      profiler.execute("start," + options);
      work.call();
      // Before stopping: with "live", that replaces all counts by those of the surviving objects.
      Map<String, Long> bytes = sumByMethod(profiler.dumpCollapsed(Counter.TOTAL));
      Map<String, Long> samples = sumByMethod(profiler.dumpCollapsed(Counter.SAMPLES));
      profiler.stop();
      SiteTotals totals = new SiteTotals();
      bytes.forEach(
          (method, sum) -> {
            long count = samples.getOrDefault(method, 1L);
            totals.add(method, (double) sum, (double) sum * sum / count, count);
          });
      return totals;
    }

    /** Reads lines such as {@code Main.main;Main.site0;byte[] 524288}. */
    static Map<String, Long> sumByMethod(String collapsed) {
      Map<String, Long> sums = new HashMap<>();
      for (String line : collapsed.lines().toList()) {
        String frames = line.substring(0, Math.max(0, line.lastIndexOf(';')));
        sums.merge(
            frames.substring(frames.lastIndexOf('.') + 1),
            Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)),
            Long::sum);
      }
      return sums;
    }
  }

  /** JFR with its allocation sample as the only event. The recording runs while that is off. */
  final class OfJfr implements Control {
    private final Recording recording = new Recording();
    private final String throttle;

    OfJfr(String throttle) {
      this.throttle = throttle;
      recording.start();
    }

    @Override
    public void switchTo(boolean on) {
      if (on) {
        enable(recording);
      } else {
        recording.disable(SiteTotals.JFR_EVENT);
      }
    }

    @Override
    public SiteTotals profile(Callable<?> work) throws Exception {
      // A sample weighs all that its thread allocated since the last one, so let those pass first.
      enable(recording);
      work.call();
      Recording measured = new Recording();
      enable(measured);
      measured.start();
      work.call();
      recording.disable(SiteTotals.JFR_EVENT);
      return SiteTotals.of(measured);
    }

    private void enable(Recording target) {
      target.enable(SiteTotals.JFR_EVENT).withStackTrace().with("throttle", throttle);
    }
  }
}
