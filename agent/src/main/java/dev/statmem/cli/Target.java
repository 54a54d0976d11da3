package dev.statmem.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A process that is safe to attach to. Attaching sends SIGQUIT, which ends any process that is no
 * JVM, and makes a JVM that refuses print its threads. So all that can be is checked first.
 */
final class Target {
  private static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");
  private static final long SIGQUIT_BIT = 1 << 2;

  static final String ATTACH_IS_OFF =
      " runs with -XX:+DisableAttachMechanism. Restart it without that flag, or with -javaagent:statmem.jar.";

  final long pid;
  private final ProcessHandle process;

  private Target(ProcessHandle process) {
    this.pid = process.pid();
    this.process = process;
  }

  /** Returns this user's other JVMs, each with what it runs. */
  static SortedMap<Long, String> list() {
    SortedMap<Long, String> jvms = new TreeMap<>();
    if (LINUX) {
      // The JDK's own list lacks those that keep no performance counters.
      ProcessHandle.allProcesses()
          .map(Target::new)
          .filter(target -> target.isOurs() && target.hasJvmLibrary())
          .forEach(target -> jvms.put(target.pid, target.process.info().commandLine().orElse("")));
    }
    for (VirtualMachineDescriptor jvm : VirtualMachine.list()) {
      long pid = Long.parseLong(jvm.id());
      if (!LINUX || (jvms.containsKey(pid) && !jvm.displayName().isBlank())) {
        jvms.put(pid, jvm.displayName());
      }
    }
    jvms.remove(ProcessHandle.current().pid());
    return jvms;
  }

  /** Returns the target, or throws with the cause and the cure. */
  static Target of(long pid) throws IOException {
    String listing = " Run attach without a process id to list the JVMs.";
    Target target =
        ProcessHandle.of(pid)
            .filter(process -> !process.equals(ProcessHandle.current()))
            .map(Target::new)
            .orElseThrow(() -> new IOException("There is no process " + pid + "." + listing));
    if (!target.isOurs()) {
      String user =
          target.process.info().user().orElse(LINUX ? "#" + target.status("Uid", 1) : "?");
      throw target.refusal(
          " belongs to another user, "
              + user
              + ". Run the command as that user, as with sudo -u "
              + user
              + ".");
    }
    if (!LINUX) {
      if (!list().containsKey(pid)) {
        throw target.refusal(
            " is no JVM, or runs with -XX:+DisableAttachMechanism or -XX:-UsePerfData. It was left alone."
                + listing);
      }
    } else if (!target.status("Tgid", 0).equals(String.valueOf(pid))) {
      throw target.refusal(
          " is a thread of process " + target.status("Tgid", 0) + ". Give that id.");
    } else if (!target.hasJvmLibrary()) {
      throw target.refusal(" is no JVM, and was left alone." + listing);
    } else if (!Files.exists(target.socket())) {
      target.checkSignal();
    }
    return target;
  }

  private void checkSignal() throws IOException {
    // Later flags win, and the environment's come first.
    String flags = read("environ") + read("cmdline");
    if (flags.lastIndexOf("-XX:+DisableAttachMechanism")
        > flags.lastIndexOf("-XX:-DisableAttachMechanism")) {
      throw refusal(ATTACH_IS_OFF);
    }
    if (status("State", 0).equalsIgnoreCase("T")) {
      throw refusal(" is stopped. Let it go on first, as with kill -CONT " + pid + ".");
    }
    if ((Long.parseUnsignedLong(status("SigCgt", 0), 16) & SIGQUIT_BIT) == 0) {
      throw refusal(
          " can't be asked to listen: it is still starting, or runs with -Xrs and has lost its socket."
              + " Try again, or restart it with -javaagent:statmem.jar.");
    }
  }

  IOException refusal(String rest) {
    return new IOException("Process " + pid + rest);
  }

  boolean isAlive() {
    return process.isAlive() && !(LINUX && status("State", 0).equals("Z"));
  }

  /** Returns the target's temporary folder as it names it. A JVM on Linux listens only there. */
  Path ownTemporaryFolder() {
    return Path.of(LINUX ? "/tmp" : System.getProperty("java.io.tmpdir"));
  }

  /** Returns the same folder as we reach it. */
  Path temporaryFolder() {
    Path inside = proc("root/tmp");
    try {
      // The way through /proc closes when the process ends.
      return !LINUX || Files.isSameFile(inside, ownTemporaryFolder())
          ? ownTemporaryFolder()
          : inside;
    } catch (IOException e) {
      return inside;
    }
  }

  /** Returns where a JVM on Linux listens, once it has been asked to. */
  Path socket() {
    return temporaryFolder().resolve(".java_pid" + ownPid());
  }

  /** Returns the id that the process has in its own namespace. */
  String ownPid() {
    List<String> ids = status("NSpid");
    return ids.isEmpty() ? String.valueOf(pid) : ids.get(ids.size() - 1);
  }

  private boolean isOurs() {
    Target self = new Target(ProcessHandle.current());
    return LINUX
        ? status("Uid", 1).equals(self.status("Uid", 1))
        : process
            .info()
            .user()
            .map(user -> self.process.info().user().orElse(user).equals(user))
            .orElse(true);
  }

  private boolean hasJvmLibrary() {
    // Executable, since a tool may map that file only to read it.
    return read("maps")
        .lines()
        .anyMatch(line -> line.contains("/libjvm.so") && line.contains(" r-xp "));
  }

  private String status(String key, int index) {
    List<String> words = status(key);
    return index < words.size() ? words.get(index) : "0";
  }

  private List<String> status(String key) {
    return read("status")
        .lines()
        .filter(line -> line.startsWith(key + ":"))
        .flatMap(line -> Stream.of(line.split("\\s+", -1)).skip(1))
        .toList();
  }

  /** Returns nothing for a process that has ended, or is not ours to read. */
  private String read(String file) {
    try {
      return Files.readString(proc(file), ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }

  private Path proc(String file) {
    return Path.of("/proc/" + pid, file);
  }
}
