package dev.statmem.sampler.engine.bytecode;

import java.util.Map;
import java.util.Objects;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodTooLargeException;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Weaves class files, and remembers what it had to leave out. Any thread may call it.
 *
 * <p>It runs while classes load, so neither it nor its helpers may use a lambda, or a JDK class
 * that might be the one being loaded.
 */
final class ClassWeaver {
  private final Omissions classes = new Omissions();
  private final Omissions methods = new Omissions();
  private final CloneOverrides cloneOverrides = new CloneOverrides();

  Omissions unwovenClasses() {
    return classes;
  }

  Omissions unwovenMethods() {
    return methods;
  }

  CloneOverrides cloneOverrides() {
    return cloneOverrides;
  }

  /** Returns the woven class, or null if it is to stay as it is. */
  byte @Nullable [] weave(String className, byte[] classFile) {
    try {
      return weave(new ClassReader(classFile));
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      // Also the reader's answer to a class file that is newer than it knows.
      classes.add(className.replace('/', '.'));
      return null;
    }
  }

  private byte @Nullable [] weave(ClassReader reader) {
    MethodScan scan = new MethodScan(reader);
    if (scan.overridesClone()) {
      cloneOverrides.add(reader.getClassName().replace('/', '.'));
    }
    Map<String, MethodScan.Code> candidates = scan.candidates();
    while (!candidates.isEmpty()) {
      try {
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new Visitor(writer, reader, candidates), 0);
        return writer.toByteArray();
      } catch (MethodTooLargeException e) {
        if (candidates.remove(e.getMethodName() + e.getDescriptor()) == null) {
          throw e;
        }
        methods.add(e.getClassName().replace('/', '.') + '.' + e.getMethodName());
      }
    }
    return null;
  }

  private static final class Visitor extends ClassVisitor {
    private static final int MAJOR_VERSION_OFFSET = 6;

    private final SiteWeaver.Host host;
    private final Map<String, MethodScan.Code> candidates;

    Visitor(ClassWriter writer, ClassReader reader, Map<String, MethodScan.Code> candidates) {
      super(Opcodes.ASM9, writer);
      this.candidates = candidates;
      this.host =
          new SiteWeaver.Host(
              reader.getClassName(),
              Objects.requireNonNullElse(reader.getSuperName(), ""),
              reader.readUnsignedShort(MAJOR_VERSION_OFFSET) >= Opcodes.V1_7);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor writer = super.visitMethod(access, name, descriptor, signature, exceptions);
      MethodScan.Code code = candidates.get(name + descriptor);
      return code == null ? writer : new SiteWeaver(writer, host, name, descriptor, code);
    }
  }
}
