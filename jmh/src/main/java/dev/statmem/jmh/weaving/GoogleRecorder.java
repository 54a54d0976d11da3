package dev.statmem.jmh.weaving;

import com.google.monitoring.runtime.instrumentation.AllocationRecorder;
import com.google.monitoring.runtime.instrumentation.Sampler;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The least that makes Google's instrumenter a sampler like ours: a countdown, a stack and a weak
 * reference. It errs in Google's favour, since it serves one thread and never names a frame.
 */
final class GoogleRecorder implements Sampler {
  private static final long INTERVAL_BYTES = 512 * 1024;

  // All owned by the thread that runs the workload.
  private final Object[] recent = new Object[1024];
  private long remainingBytes;
  private int samples;

  private record Sample(String type, Throwable stack, WeakReference<Object> object) {}

  static void install() {
    AllocationRecorder.addSampler(new GoogleRecorder());
  }

  @Override
  public void sampleAllocation(int count, String type, Object object, long sizeBytes) {
    remainingBytes -= sizeBytes;
    if (remainingBytes <= 0) {
      remainingBytes = (long) (ThreadLocalRandom.current().nextExponential() * INTERVAL_BYTES);
      recent[samples++ & (recent.length - 1)] =
          new Sample(type, new Throwable(), new WeakReference<>(object));
    }
  }
}
