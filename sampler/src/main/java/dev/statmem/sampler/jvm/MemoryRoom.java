package dev.statmem.sampler.jvm;

/**
 * What the machine and the process's control groups have left before something is killed.
 *
 * @param freeBytes the least that any of them has left; {@link Long#MAX_VALUE} if none says
 * @param containerLimitBytes the lowest of the groups' limits, or 0 if there is none
 */
public record MemoryRoom(long freeBytes, long containerLimitBytes) {

  /** Version 1 writes a huge number for none. */
  private static final long NO_LIMIT = 1L << 60;

  private static final String GROUPS = "/sys/fs/cgroup";

  public static MemoryRoom read() {
    SystemFile machine = SystemFile.read("/proc/meminfo");
    MemoryRoom room =
        new MemoryRoom(
            machine.text().isEmpty() ? Long.MAX_VALUE : machine.bytes("MemAvailable:"), 0);
    for (String line : SystemFile.read("/proc/self/cgroup").text().split("\n", -1)) {
      String[] parts = line.split(":", 3);
      boolean unified = parts.length == 3 && parts[1].isEmpty();
      if (unified || (parts.length == 3 && ("," + parts[1] + ",").contains(",memory,"))) {
        // A container may see its own group as the root, whatever the path says.
        for (String path = parts[2] + "/"; !path.isEmpty(); ) {
          path = path.substring(0, Math.max(0, path.lastIndexOf('/')));
          room = unified ? room.within(GROUPS + path) : room.withinV1(GROUPS + "/memory" + path);
        }
      }
    }
    return room;
  }

  /** Above {@code memory.high} nothing is killed, but every thread is slowed down. */
  private MemoryRoom within(String group) {
    long limit = Math.min(limit(group + "/memory.max"), limit(group + "/memory.high"));
    return under(limit, group, "/memory.current", "inactive_file ");
  }

  private MemoryRoom withinV1(String group) {
    long limit = limit(group + "/memory.limit_in_bytes");
    return under(limit, group, "/memory.usage_in_bytes", "total_inactive_file ");
  }

  private static long limit(String file) {
    return SystemFile.read(file).numberOr(Long.MAX_VALUE);
  }

  /** The kernel drops the pages of files that nobody has used lately, before it kills. */
  private MemoryRoom under(long limit, String group, String usageFile, String idleKey) {
    if (limit >= NO_LIMIT) {
      return this;
    }
    long usedBytes =
        SystemFile.read(group + usageFile)
                .numberOr(SystemFile.read("/proc/self/status").bytes("VmRSS:"))
            - SystemFile.read(group + "/memory.stat").bytes(idleKey);
    return new MemoryRoom(
        Math.min(freeBytes, Math.max(0, limit - Math.max(0, usedBytes))),
        containerLimitBytes == 0 ? limit : Math.min(containerLimitBytes, limit));
  }
}
