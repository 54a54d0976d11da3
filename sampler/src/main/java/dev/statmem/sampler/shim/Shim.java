package dev.statmem.sampler.shim;

import dev.statmem.sampler.jvm.EngineUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** Loads the native library from our jar. */
public final class Shim {
  /** Names the one folder to unpack into, for hosts where the usual ones won't do. */
  private static final String FOLDER_PROPERTY = "statmem.tmpdir";

  // Written under the class's lock; read by anyone.
  private static volatile boolean loaded;

  private Shim() {}

  public static boolean isLoaded() {
    return loaded;
  }

  /**
   * Makes the native methods of this class loader's Statmem classes callable.
   *
   * @throws EngineUnavailableException with the cause and the cure
   */
  public static synchronized void load() {
    if (loaded) {
      return;
    }
    byte[] library = library();
    List<String> failures = new ArrayList<>();
    for (String folder : folders()) {
      try {
        loadFrom(Path.of(folder).toAbsolutePath(), library);
        loaded = true;
        return;
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError | SecurityException e) {
        failures.add(folder + " (" + e + ")");
      } catch (IllegalCallerException e) {
        throw new EngineUnavailableException(
            "This JVM denies native access to Statmem's shim. Add --enable-native-access=ALL-UNNAMED, or =dev.statmem.sampler on the module path.",
            e);
      }
    }
    throw new EngineUnavailableException(
        "Statmem's shim did not load from "
            + String.join(" or ", failures)
            + ". Set -D"
            + FOLDER_PROPERTY
            + " to a folder that is writable and not mounted noexec.");
  }

  private static byte[] library() {
    String system = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    String platform =
        (system.startsWith("mac") ? "darwin" : system) + "-" + System.getProperty("os.arch");
    try (InputStream in = Shim.class.getResourceAsStream("statmem-" + platform + ".so")) {
      if (in == null) {
        throw new EngineUnavailableException(
            "This statmem-sampler jar has no shim for "
                + platform
                + ". Build Statmem on this platform, with a C compiler.");
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new EngineUnavailableException("Statmem's shim can't be read from its jar: " + e, e);
    }
  }

  private static List<String> folders() {
    String chosen = System.getProperty(FOLDER_PROPERTY);
    if (chosen != null) {
      return List.of(chosen);
    }
    return List.of(
        System.getProperty("java.io.tmpdir", "/tmp"), System.getProperty("user.home", "."));
  }

  /** Each class loader gets a copy of its own, since the JVM binds a library file to one loader. */
  private static void loadFrom(Path parent, byte[] library) throws IOException {
    // createTempDirectory would seed a SecureRandom, which is slow. Creation fails if the name is
    // taken.
    Path folder =
        parent.resolve("statmem-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    Files.createDirectory(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path file = folder.resolve("libstatmem.so");
    try {
      Files.write(file, library, StandardOpenOption.CREATE_NEW);
      System.load(file.toString());
    } finally {
      // A loaded library needs its file no longer.
      file.toFile().delete();
      folder.toFile().delete();
    }
  }
}
