package dev.statmem.junit;

import com.sun.management.ThreadMXBean;
import dev.statmem.Sampler;
import dev.statmem.internal.model.Units;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Notices, by the JVM's own counts, work on threads that a test did not hand its region to. */
final class OtherThreads {
  /** A build tool's own threads allocate this much while a test runs. */
  private static final long LEAST_BYTES = 1 << 20;

  private static final int MAX_NAMED = 3;

  private final @Nullable ThreadMXBean threads =
      ManagementFactory.getThreadMXBean() instanceof ThreadMXBean bean
              && bean.isThreadAllocatedMemorySupported()
          ? bean
          : null;
  private final Map<Long, Long> before = read();
  private final long totalBefore = total();

  private Map<Long, Long> read() {
    Map<Long, Long> bytes = new HashMap<>();
    if (threads != null) {
      long[] ids = threads.getAllThreadIds();
      long[] counts = threads.getThreadAllocatedBytes(ids);
      for (int i = 0; i < ids.length; i++) {
        bytes.put(ids[i], counts[i]);
      }
    }
    return bytes;
  }

  /** Returns what all threads have allocated, ended ones too, or 0 before JDK 17.0.9. */
  private long total() {
    try {
      return threads == null
          ? 0
          : (Long) ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes").invoke(threads);
    } catch (ReflectiveOperationException e) {
      return 0;
    }
  }

  /** Says what they have allocated since this was made, or returns null if that is little. */
  @Nullable String unseen(Outcome outcome, Sampler sampler) {
    long ownThreadBytes = 0;
    long endedBytes = total() - totalBefore;
    Map<String, Long> byName = new HashMap<>();
    for (Map.Entry<Long, Long> now : read().entrySet()) {
      long bytes = now.getValue() - before.getOrDefault(now.getKey(), 0L);
      ThreadInfo info = threads == null || bytes <= 0 ? null : threads.getThreadInfo(now.getKey());
      if (info != null) {
        endedBytes -= bytes;
        if (now.getKey() == Thread.currentThread().getId()) {
          ownThreadBytes = bytes;
        } else if (!info.getThreadName().startsWith("statmem-")) {
          byName.merge('"' + info.getThreadName() + '"', bytes, Long::sum);
        }
      }
    }
    byName.put("threads that have ended", Math.max(0, endedBytes));
    long allBytes = byName.values().stream().mapToLong(Long::longValue).sum();
    // What the test was charged may be theirs.
    double spareBytes = allBytes - outcome.profile().heap().allocatedBytes().value() - LEAST_BYTES;
    if (spareBytes < 0 || spareBytes < samplingBytes(allBytes + ownThreadBytes, outcome, sampler)) {
      return null;
    }
    StringJoiner text = new StringJoiner(", ");
    byName.entrySet().stream()
        .filter(thread -> thread.getValue() > allBytes / 20)
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(MAX_NAMED)
        .forEach(
            thread -> text.add(Units.bytes((double) thread.getValue()) + " on " + thread.getKey()));
    return text.toString();
  }

  /** Returns Statmem's part of some bytes: its samples, and the junk that makes a region exact. */
  private static long samplingBytes(long bytes, Outcome outcome, Sampler sampler) {
    long programBytes = sampler.snapshot().health().jvmAllocatedBytes();
    return programBytes == 0 ? 0 : bytes - (programBytes - outcome.programBytesBefore());
  }
}
