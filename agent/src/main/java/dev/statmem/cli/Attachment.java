package dev.statmem.cli;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.statmem.agent.attach.AttachEntry;
import dev.statmem.agent.attach.VisitFolder;
import dev.statmem.agent.attach.VisitFolder.Message;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.CRC32;

/** Gets Statmem into a running JVM, and holds the folder through which the two talk. */
final class Attachment implements AutoCloseable {
  private static final String PREFIX = "statmem-attach-";
  private static final String ENTRY_JAR = "entry.jar";
  private static final int OLDEST_JDK = 17;

  /** A folder has no lock for a moment after it is made. */
  private static final Duration ABANDONED_AFTER = Duration.ofSeconds(10);

  final VisitFolder folder;
  private final Target target;
  private final RandomAccessFile claim;

  Attachment(Target target) throws IOException {
    this.target = target;
    Path temporary = target.temporaryFolder();
    try {
      deleteAbandoned(temporary);
      folder = new VisitFolder(Files.createTempDirectory(temporary, PREFIX));
      claim = folder.claim();
    } catch (IOException e) {
      throw target.refusal(
          " has no "
              + target.ownTemporaryFolder()
              + " that can be written ("
              + e
              + "). Give it one, or restart it with -javaagent:statmem.jar.");
    }
  }

  private static void deleteAbandoned(Path temporary) throws IOException {
    Instant before = Instant.now().minus(ABANDONED_AFTER);
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(temporary, PREFIX + "*")) {
      for (Path path : folders) {
        VisitFolder other = new VisitFolder(path);
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
            && path.toFile().lastModified() < before.toEpochMilli()
            && !other.isClaimed()) {
          other.delete();
        }
      }
    }
  }

  /** Has the target begin its visit, with the agent's options. */
  void begin(String options) throws IOException {
    List<Path> bridges = new ArrayList<>();
    try {
      load(connect(bridges), options);
    } finally {
      for (Path bridge : bridges) {
        Files.deleteIfExists(bridge);
      }
    }
  }

  private void load(VirtualMachine jvm, String options) throws IOException {
    try {
      String version = jvm.getSystemProperties().getProperty("java.specification.version", "0");
      if (version.startsWith("1.") || Integer.parseInt(version) < OLDEST_JDK) {
        throw target.refusal(
            " runs on Java "
                + version
                + ", and Statmem needs "
                + OLDEST_JDK
                + " or later. Restart it on a newer JDK.");
      }
      Path jar = ownJar();
      byte[] bytes = Files.readAllBytes(jar);
      CRC32 hash = new CRC32();
      hash.update(bytes);
      Files.write(folder.path().resolve(AttachEntry.JAR), bytes);
      writeEntryJar(jar);
      folder.send(Message.OPTIONS, options);
      Path inside = target.ownTemporaryFolder().resolve(folder.path().getFileName());
      jvm.loadAgent(inside.resolve(ENTRY_JAR).toString(), hash.getValue() + " " + inside);
    } catch (AgentLoadException | AgentInitializationException e) {
      String reason = String.valueOf(e.getMessage());
      throw target.refusal(
          reason.contains("EnableDynamicAgentLoading")
              ? " lets no agent be loaded while it runs. Restart it with -XX:+EnableDynamicAgentLoading, or with -javaagent:statmem.jar."
              : " did not load the agent ("
                  + reason
                  + "). Its runtime needs the module java.instrument, and its own output may say more.");
    } finally {
      jvm.detach();
    }
  }

  private VirtualMachine connect(List<Path> bridges) throws IOException {
    try {
      bridge(bridges);
      return VirtualMachine.attach(String.valueOf(target.pid));
    } catch (AttachNotSupportedException e) {
      throw target.refusal(
          String.valueOf(e.getMessage()).contains("does not support the attach")
              ? Target.ATTACH_IS_OFF
              : " did not answer ("
                  + e.getMessage()
                  + "). It may hang, or run with -XX:+DisableAttachMechanism; restart it with -javaagent:statmem.jar.");
    } catch (IOException e) {
      // The socket is an earlier process's, which a JVM that allows attaching would have deleted.
      boolean stale = String.valueOf(e.getMessage()).contains("Connection refused");
      throw target.refusal(
          stale
              ? Target.ATTACH_IS_OFF
              : " can't be reached ("
                  + e.getMessage()
                  + "). Run the command as its user and group.");
    }
  }

  /**
   * Some JDKs look in our own /tmp for the socket of a JVM that has our process ids, even if it has
   * other mounts. A link leads them to the right one.
   */
  private void bridge(List<Path> made) throws IOException {
    Path ours = target.ownTemporaryFolder();
    if (!target.temporaryFolder().equals(ours)
        && target.ownPid().equals(String.valueOf(target.pid))) {
      Path link = ours.resolve(target.socket().getFileName());
      Files.deleteIfExists(link);
      made.add(Files.createSymbolicLink(link, target.socket()));
      made.add(
          Files.write(target.temporaryFolder().resolve(".attach_pid" + target.pid), new byte[0]));
    }
  }

  private static Path ownJar() throws IOException {
    try {
      return Path.of(AttachEntry.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException("Can't find statmem.jar: " + e, e);
    }
  }

  private void writeEntryJar(Path jar) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.putValue("Agent-Class", AttachEntry.class.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    String prefix = AttachEntry.class.getName().replace('.', '/');
    try (JarFile whole = new JarFile(jar.toFile());
        JarOutputStream out =
            new JarOutputStream(
                Files.newOutputStream(folder.path().resolve(ENTRY_JAR)), manifest)) {
      for (JarEntry entry :
          whole.stream().filter(one -> one.getName().startsWith(prefix)).toList()) {
        out.putNextEntry(new JarEntry(entry.getName()));
        try (InputStream in = whole.getInputStream(entry)) {
          in.transferTo(out);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    claim.close();
    folder.delete();
  }
}
