package dev.statmem.agent.weave;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodTooLargeException;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** Turns the methods that match a {@link Landmark} into regions, as their classes load. */
public final class Landmarks implements Weaving.Part {
  /** Opening a region runs this code, and the JDK's, so a landmark in either would never end. */
  private static final Pattern SAMPLER_CODE =
      Pattern.compile(
          "dev\\.statmem\\.([^.]+|(agent|export|internal|ledger|sampler|shaded)\\..+)"
              + "|org\\.(agrona|jctools)\\..+");

  private static final int NO_CODE_OF_ITS_OWN =
      Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_BRIDGE;

  private final List<Landmark> landmarks;
  private final Consumer<String> notes;
  private final Set<Landmark> matched = ConcurrentHashMap.newKeySet();
  private final ClassLoader platformLoader = ClassLoader.getPlatformClassLoader();

  public Landmarks(List<Landmark> landmarks, Consumer<String> notes) {
    this.landmarks = List.copyOf(landmarks);
    this.notes = notes;
  }

  /** Notes the patterns that have matched nothing so far, which is most often a typing error. */
  public void noteUnmatched() {
    for (Landmark landmark : landmarks) {
      if (!matched.contains(landmark)) {
        notes.accept(
            "landmark="
                + landmark
                + " matched no method that was loaded. It takes className.methodName,"
                + " outside the JDK.");
      }
    }
  }

  @Override
  public byte @Nullable [] weave(String name, byte[] classFile) {
    String className = name.replace('/', '.');
    try {
      return withRegions(className, new ClassReader(classFile));
    } catch (RuntimeException e) {
      notes.accept(className + " runs unchanged, without landmarks: " + e);
      return null;
    }
  }

  @Override
  public boolean mayWeave(@Nullable ClassLoader loader, String name) {
    // JDK 17 defines its reflection accessors in loaders of their own.
    if (loader == null || loader == platformLoader || name.startsWith("jdk/")) {
      return false;
    }
    String className = name.replace('/', '.');
    return mayMatchIn(className) && !SAMPLER_CODE.matcher(className).matches();
  }

  private boolean mayMatchIn(String className) {
    for (Landmark landmark : landmarks) {
      if (landmark.mayMatchIn(className)) {
        return true;
      }
    }
    return false;
  }

  private byte @Nullable [] withRegions(String className, ClassReader reader) {
    Map<String, MethodSurvey> methods = new HashMap<>();
    reader.accept(
        new Surveyor(className, methods), ClassReader.SKIP_DEBUG | ClassReader.EXPAND_FRAMES);
    for (MethodSurvey method : List.copyOf(methods.values())) {
      if (!method.canBeRegion()) {
        methods.values().remove(method);
        notes.accept(method.regionName() + " is no landmark: it has no one place to start from.");
      }
    }
    while (!methods.isEmpty()) {
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(new Weaver(writer, methods), ClassReader.EXPAND_FRAMES);
      try {
        return writer.toByteArray();
      } catch (MethodTooLargeException e) {
        MethodSurvey large = methods.remove(e.getMethodName() + e.getDescriptor());
        if (large == null) {
          throw e;
        }
        notes.accept(large.regionName() + " is no landmark: it is too large to take more code.");
      }
    }
    return null;
  }

  /** Finds the matching methods, by name and descriptor. */
  private final class Surveyor extends ClassVisitor {
    private final String className;
    private final Map<String, MethodSurvey> methods;

    Surveyor(String className, Map<String, MethodSurvey> methods) {
      super(Opcodes.ASM9);
      this.className = className;
      this.methods = methods;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      if ((access & NO_CODE_OF_ITS_OWN) != 0) {
        return null;
      }
      String regionName = className + '.' + name;
      boolean special = name.startsWith("<") || (access & Opcodes.ACC_SYNTHETIC) != 0;
      for (Landmark landmark : landmarks) {
        if (landmark.matches(regionName, special)) {
          matched.add(landmark);
          methods.put(name + descriptor, new MethodSurvey(regionName, name.equals("<init>")));
        }
      }
      return methods.get(name + descriptor);
    }
  }

  private static final class Weaver extends ClassVisitor {
    private final Map<String, MethodSurvey> methods;
    private boolean hasFrames;

    Weaver(ClassVisitor next, Map<String, MethodSurvey> methods) {
      super(Opcodes.ASM9, next);
      this.methods = methods;
    }

    @Override
    public void visit(
        int version,
        int access,
        String name,
        @Nullable String signature,
        @Nullable String superName,
        String @Nullable [] interfaces) {
      hasFrames = (version & 0xFFFF) >= Opcodes.V1_6;
      super.visit(version, access, name, signature, superName, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      MethodSurvey survey = methods.get(name + descriptor);
      return survey == null ? next : new RegionWeaver(next, survey, hasFrames);
    }
  }
}
