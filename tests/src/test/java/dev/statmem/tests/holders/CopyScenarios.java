package dev.statmem.tests.holders;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.holders.PathScenarios.Box;
import dev.statmem.tests.holders.PathScenarios.Roots;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.zip.Deflater;

/**
 * What a copy of the process can do to its host. They run in an empty folder, which is also {@code
 * statmem.test.root}.
 */
public final class CopyScenarios {
  private CopyScenarios() {}

  /** Enough objects that a copy lives for a good while. */
  private static Sampler startWithALeak(int objects) {
    Sampler sampler = Statmem.start(SamplerOptions.defaults().withLeakWatch(false));
    Box chain = new Box(new byte[16 * MIB]);
    for (int i = 0; i < objects; i++) {
      chain = new Box(chain);
    }
    Roots.first = chain;
    return sampler;
  }

  private static void assertFound(Profile profile, String whyNotCopied) {
    String notes = profile.health().notes().toString();
    assertTrue(
        profile.sites().stream()
            .flatMap(site -> site.holders().stream())
            .anyMatch(
                holder ->
                    holder.path().get(0).equals("static Roots.first")
                        && holder.liveBytes().value() >= 16 * MIB),
        notes);
    assertEquals(whyNotCopied != null, notes.contains("No copy of the process"), notes);
    assertTrue(whyNotCopied == null || notes.contains(whyNotCopied), notes);
    assertTrue(profile.health().liveBackedByCollection(), notes);
    assertEquals(List.of(), copies());
  }

  private static List<Long> copies() {
    return ProcessHandle.current()
        .children()
        .map(ProcessHandle::pid)
        .filter(id -> read("/proc/" + id + "/comm").startsWith("statmem-search"))
        .toList();
  }

  private static String read(String file) {
    try {
      return Files.readString(Path.of(file));
    } catch (IOException gone) {
      return "";
    }
  }

  private static void signal(String name, long id) throws Exception {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + id).start().waitFor();
  }

  private record Stopped(long id, CompletableFuture<Profile> search) {}

  /** Begins searches until it has caught a copy at work, which then stands still. */
  private static Stopped stopACopy(Sampler sampler) throws Exception {
    while (true) {
      CompletableFuture<Profile> search =
          CompletableFuture.supplyAsync(sampler::snapshotWithHolders);
      while (!search.isDone()) {
        for (long id : copies()) {
          if (read("/proc/" + id + "/status").contains("Seccomp:\t2")) {
            signal("STOP", id);
          }
          if (read("/proc/" + id + "/status").contains("State:\tT")) {
            return new Stopped(id, search);
          }
        }
      }
      assertFound(search.get(), null);
    }
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().contains("Old"))
        .mapToLong(bean -> bean.getCollectionCount())
        .sum();
  }

  public static void theWalkAloneTellsWhatIsLive() {
    try (Sampler sampler = startWithALeak(0)) {
      List<Object> dropped = new ArrayList<>();
      Kit.keep(dropped, 50 * MIB, KIB);
      sampler.snapshotAfterGc();
      dropped.clear();
      Kit.churn(20 * MIB, KIB);
      Kit.sink = null;
      long before = collections();
      Profile profile = sampler.snapshotWithHolders();
      assertFound(profile, null);
      assertEquals(0, Kit.arrays(profile).heap().liveBytes().value());
      assertEquals(before, collections());
      assertEquals(1, Kit.counter(profile, "forkedSearches"));
      assertEquals(1, Kit.counter(sampler.snapshot(), "forkedSearches"));
    }
  }

  /** The property says why. */
  static void theProcessItselfIsSearched() {
    try (Sampler sampler = startWithALeak(1_000)) {
      Profile profile = sampler.snapshotWithHolders();
      assertFound(profile, System.getProperty("why"));
      assertEquals(0, Kit.counter(profile, "forkedSearches"));
    }
  }

  /** It needs a wrong {@code statmem.test.addressWord}. */
  static void withoutAddressesTagsServe() {
    try (Sampler sampler = startWithALeak(1_000)) {
      Profile profile = sampler.snapshotWithHolders();
      assertFound(profile, null);
      assertTrue(profile.health().notes().toString().contains("gives a walk no addresses"));
    }
  }

  private static void write(String file, Object text) throws IOException {
    Files.createDirectories(Path.of(file).getParent());
    Files.move(Files.writeString(Path.of("next"), text + "\n"), Path.of(file), ATOMIC_MOVE);
  }

  public static void aControlGroupsLimitIsKept() throws Exception {
    long limit = 4096L * MIB;
    String[][] versions = {
      {"0::/pod/app", "", "memory.max", "memory.current", "inactive_file"},
      {
        "7:cpu:/x\n4:memory:/pod/app",
        "/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file"
      }
    };
    try (Sampler sampler = startWithALeak(2_000_000)) {
      for (String[] version : versions) {
        // The limit is that of the group above the process's own.
        String group = "sys/fs/cgroup" + version[1] + "/pod/";
        write("proc/self/cgroup", version[0]);
        write(group + "app/" + version[2], version[1].isEmpty() ? "max" : "9223372036854771712");
        write(group + version[2], limit);
        write(group + version[3], limit - 220 * MIB);
        write(group + "memory.stat", "active_file 9\n" + version[4] + " 0");
        assertFound(sampler.snapshotWithHolders(), "220 MiB are free");

        write(group + "memory.stat", "active_file 9\n" + version[4] + " " + 2048L * MIB);
        Stopped copy = stopACopy(sampler);
        write(group + version[3], limit - 100 * MIB);
        write(group + "memory.stat", version[4] + " 0");
        assertFound(copy.search.get(), "memory ran short");
      }
      Files.delete(Path.of("proc/self/cgroup"));
    }
  }

  public static void aCopyThatDiesLeavesNothing() throws Exception {
    try (Sampler sampler = startWithALeak(2_000_000)) {
      for (String name : List.of("KILL", "SEGV", "TERM", "QUIT")) {
        Stopped copy = stopACopy(sampler);
        signal(name, copy.id);
        signal("CONT", copy.id);
        assertFound(copy.search.get(), "crashed or was killed");
      }
    }
    try (Stream<Path> files = Files.list(Path.of("."))) {
      assertFalse(files.anyMatch(file -> file.toString().matches(".*(core|hs_err).*")));
    }
  }

  /** It needs a short {@code statmem.test.copyMillis}. */
  static void aCopyThatHangsIsEnded() throws Exception {
    try (Sampler sampler = startWithALeak(2_000_000)) {
      assertFound(stopACopy(sampler).search.get(), "did not end in time");
    }
  }

  /** Prints the id of a copy that stands still, and then waits to be killed. */
  static void leavesACopyBehind() throws Exception {
    System.out.println("copy " + stopACopy(startWithALeak(2_000_000)).id + " stands");
    Thread.sleep(Long.MAX_VALUE);
  }

  private static boolean isLocked(Path file) throws IOException {
    return read("/proc/locks").contains(":" + Files.getAttribute(file, "unix:ino") + " ");
  }

  public static void socketsLocksAndChildrenAreTheHostsAlone() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Process cat = new ProcessBuilder("sh", "-c", "cat; exit 7").start();
    ServerSocket server = new ServerSocket(0, 1, loopback);
    try (Sampler sampler = startWithALeak(2_000_000);
        Socket client = new Socket(loopback, server.getLocalPort());
        FileChannel kept = FileChannel.open(Path.of("kept"), CREATE, WRITE);
        FileLock lock = kept.lock()) {
      Socket accepted = server.accept();
      Stopped copy = stopACopy(sampler);
      assertEquals("1000\n", read("/proc/" + copy.id + "/oom_score_adj"));

      accepted.close();
      assertEquals(-1, client.getInputStream().read());
      server.close();
      new ServerSocket(server.getLocalPort(), 1, loopback).close();
      cat.getOutputStream().close();
      assertEquals(7, cat.waitFor());

      signal("CONT", copy.id);
      assertFound(copy.search.get(), null);
      assertTrue(lock.isValid() && isLocked(Path.of("kept")));
    }
  }

  /** Returns how often the library's handlers of forks and of SIGCHLD have run. */
  private static native int disturbances();

  private static native void churnMalloc();

  private static void load(Runnable step) {
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                step.run();
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private static long count(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(folder))) {
      return entries.count();
    }
  }

  private static long sharedMappings() {
    return read("/proc/self/maps").lines().filter(line -> line.contains("/dev/zero")).count();
  }

  /** It needs the library, and is hardest with one arena for all of malloc. */
  static void manySearchesUnderLoad() throws Exception {
    System.load(System.getProperty("scenario.library"));
    int searches = Integer.getInteger("searches");
    try (Sampler sampler = startWithALeak(10_000)) {
      assertFound(sampler.snapshotWithHolders(), null);
      load(CopyScenarios::churnMalloc);
      load(
          () -> {
            Kit.churn(MIB, 256);
            new Deflater().end();
            // Threads that end meanwhile.
            for (int i = 0; i < 5; i++) {
              new Thread(() -> LockSupport.parkNanos(20_000_000)).start();
            }
            LockSupport.parkNanos(1_000_000);
          });
      Thread.sleep(100);
      long descriptors = count("/proc/self/fd");
      long mappings = sharedMappings();
      for (int i = 0; i < searches; i++) {
        assertFound(sampler.snapshotWithHolders(), null);
      }
      assertEquals(searches + 1, Kit.counter(sampler.snapshot(), "forkedSearches"));
      assertEquals(0, Kit.counter(sampler.snapshot(), "failures"));
      assertEquals(0, disturbances());
      assertEquals(mappings, sharedMappings());
      // The JVM and the housekeeper may each have one open for a moment.
      assertTrue(count("/proc/self/fd") <= descriptors + 2);
      assertEquals(0, ProcessHandle.current().children().count());
    }
  }
}
