package dev.statmem.sampler.shim;

import dev.statmem.sampler.jvm.EngineUnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Loads the native library from our jar. */
public final class Shim {
  /** Names the one folder to unpack into, for hosts where the usual ones won't do. */
  private static final String FOLDER_PROPERTY = "statmem.tmpdir";

  /** How the systems' loaders say that code may not run from a folder. */
  private static final String NO_EXECUTION =
      "(?is).*(failed to map|not permitted|denied|blocked).*";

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
    String name = Platform.shimFile();
    byte[] library = library(name);
    List<String> failures = new ArrayList<>();
    boolean folderIsAtFault = false;
    for (String folder : folders()) {
      try (Unpacking copy = new Unpacking(Path.of(folder).toAbsolutePath(), name)) {
        System.load(copy.write(library));
        // A thread's first sample may need this at once, while that thread is loading a class.
        KnownStacks.idOf(Thread.currentThread());
        loaded = true;
        return;
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError | SecurityException e) {
        failures.add(folder + " (" + e + ")");
        folderIsAtFault |=
            !(e instanceof UnsatisfiedLinkError) || e.toString().matches(NO_EXECUTION);
      } catch (IllegalCallerException e) {
        throw new EngineUnavailableException(
            "This JVM denies native access to Statmem's shim. Add --enable-native-access=ALL-UNNAMED, or =dev.statmem.sampler on the module path.",
            e);
      }
    }
    throw new EngineUnavailableException(
        "Statmem's shim did not load from "
            + String.join(" or ", failures)
            + (folderIsAtFault
                ? ". Set -D"
                    + FOLDER_PROPERTY
                    + " to a folder that is writable and not mounted noexec."
                : ". "
                    + name
                    + " does not fit this system; build Statmem here, with a C compiler."));
  }

  private static byte[] library(String name) {
    try (InputStream in = Shim.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new EngineUnavailableException(
            "This build of Statmem has no shim "
                + name
                + ". Use a release jar, or build Statmem on this platform, with a C compiler.");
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
}
