package dev.statmem.sampler.engine.bytecode;

import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.jvm.AllocationCounters;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;

/** Weaves classes as they load, and keeps that work out of the program's figures. */
final class Transformer implements ClassFileTransformer {
  private final AtomicLong ownBytes = new AtomicLong();

  /** Marks woven classes by a hash of the name, which pins nothing. Any thread sets an entry. */
  private final boolean[] wovenNames = new boolean[1 << 16];

  private final ClassWeaver weaver;

  // Set once, before anything is woven.
  private volatile @Nullable Countdown countdown;

  // Set and cleared once, by the threads that start and close the engine.
  private volatile boolean weaving;

  Transformer(ClassWeaver weaver) {
    this.weaver = weaver;
  }

  /** Loads what weaving needs, which in the middle of loading another class could be circular. */
  void warmUp(Countdown running) throws IOException {
    countdown = running;
    AsmRehearsal.run();
    weave("sample", null, JavaBase.classFile(JavaBase.class));
    weave(null, null, mergeNans(JavaBase.classFile(JavaBase.Key.class)));
    weaver.cloneOverrides().test(Object.class, null);
  }

  /** Returns what weaving has allocated on the program's threads. */
  long ownBytes() {
    return ownBytes.get();
  }

  /** Returns false only for a class that was not woven. */
  boolean mayHaveWoven(Class<?> type) {
    return wovenNames[indexOf(type.getName())];
  }

  private int indexOf(String className) {
    return className.hashCode() & (wovenNames.length - 1);
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String className,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] classFile) {
    byte[] merged = redefined == null ? classFile : mergeNans(classFile);
    byte[] woven = weaving ? weave(className, loader, merged) : null;
    return woven != null || merged == classFile ? woven : merged;
  }

  void startWeaving() {
    weaving = true;
  }

  /**
   * From now on classes are left unwoven, so a retransformation takes the weaving out. Returns
   * whether they were being woven.
   */
  boolean stopWeaving() {
    boolean was = weaving;
    weaving = false;
    return was;
  }

  private Countdown countdown() {
    return Objects.requireNonNull(countdown);
  }

  private byte[] mergeNans(byte[] classFile) {
    int token = countdown().suspend();
    try {
      return NanConstants.merged(classFile);
    } finally {
      countdown().resume(token);
    }
  }

  /** Weaves a hidden class of the JDK's making. */
  byte[] weaveGenerated(byte[] classFile) {
    return weaving
        ? Objects.requireNonNullElse(weave(null, null, classFile), classFile)
        : classFile;
  }

  private byte @Nullable [] weave(
      @Nullable String givenName, @Nullable ClassLoader loader, byte[] classFile) {
    int token = countdown().suspend();
    try {
      long beforeBytes = AllocationCounters.currentThreadBytes();
      String name = (givenName == null ? nameIn(classFile) : givenName).replace('/', '.');
      byte[] woven = Retransformer.isOurs(name, loader) ? null : weaver.weave(name, classFile);
      if (woven != null) {
        wovenNames[indexOf(name)] = true;
      }
      if (token >= 0 && !(Thread.currentThread() instanceof OwnThread)) {
        // The JVM made the array that holds the class file for our sake too.
        long spentBytes = AllocationCounters.currentThreadBytes() - beforeBytes;
        ownBytes.addAndGet(spentBytes + (givenName == null ? 0 : classFile.length));
      }
      return woven;
    } finally {
      countdown().resume(token);
    }
  }

  private static String nameIn(byte[] classFile) {
    try {
      return new ClassReader(classFile).getClassName();
    } catch (RuntimeException unreadable) {
      return "(unnamed)";
    }
  }
}
