package dev.statmem.agent.attach;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The entry point of {@code statmem attach} in its target, and the class loader of all the rest.
 *
 * <p>The JVM puts an agent's jar on the class path for good, so the command hands it a jar of this
 * class alone. One loader serves every attach with the same {@code statmem.jar}, and holds that
 * open, so the file can go. Another jar gets a loader of its own, where {@link Visit} can refuse it
 * with a reason.
 */
public final class AttachEntry extends ClassLoader {
  /** The copy of the whole jar, in the folder that the command has made. */
  public static final String JAR = "statmem.jar";

  // By the hash of their jar. The JVM runs one attach operation at a time.
  private static final Map<String, AttachEntry> LOADERS = new HashMap<>();

  static {
    registerAsParallelCapable();
  }

  private final JarFile jar;
  private final Instrumentation instrumentation;

  private AttachEntry(File file, Instrumentation instrumentation) throws IOException {
    super("statmem", getPlatformClassLoader());
    this.jar = new JarFile(file, false, ZipFile.OPEN_READ | ZipFile.OPEN_DELETE, Runtime.version());
    this.instrumentation = instrumentation;
  }

  /** Takes the jar's hash, a space, and the folder. */
  public static void agentmain(String words, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    String hash = words.substring(0, words.indexOf(' '));
    String folder = words.substring(hash.length() + 1);
    AttachEntry loader = LOADERS.get(hash);
    if (loader == null) {
      loader = new AttachEntry(new File(folder, JAR), instrumentation);
      LOADERS.put(hash, loader);
    }
    Class.forName("dev.statmem.agent.attach.Visit", true, loader)
        .getMethod("begin", String.class, Instrumentation.class)
        .invoke(null, folder, loader.instrumentation);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    ZipEntry entry = jar.getEntry(name.replace('.', '/') + ".class");
    if (entry == null) {
      throw new ClassNotFoundException(name);
    }
    try (InputStream in = jar.getInputStream(entry)) {
      byte[] classFile = in.readAllBytes();
      return defineClass(name, classFile, 0, classFile.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    ZipEntry entry = jar.getEntry(name);
    try {
      return entry == null
          ? null
          : new URL("statmem", null, -1, "/" + name, new Handler(jar, entry));
    } catch (MalformedURLException e) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    URL found = findResource(name);
    return Collections.enumeration(found == null ? List.of() : List.of(found));
  }

  /** Opens one entry of the jar. */
  private static final class Handler extends URLStreamHandler {
    private final JarFile jar;
    private final ZipEntry entry;

    Handler(JarFile jar, ZipEntry entry) {
      this.jar = jar;
      this.entry = entry;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          return jar.getInputStream(entry);
        }
      };
    }
  }
}
