package dev.statmem.junit;

import dev.statmem.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** Reads from class files which types a line of source can allocate. One thread owns it. */
final class SourceLines {
  private static final String ANY_TYPE = "*";

  /** Methods whose allocations may show at their caller, once the JIT has replaced them. */
  private static final Set<String> INTRINSICS =
      Set.of(
          "clone",
          "copyOf",
          "copyOfRange",
          "newArray",
          "newInstance",
          "allocateInstance",
          "allocateUninitializedArray0",
          "toBytes",
          "toString");

  private static final Set<String> HANDLE_CALLS = Set.of("invoke", "invokeExact");

  /** Line 0 stands for the whole method. */
  private record Line(String method, int number) {}

  private final ClassLoader loader;
  private final Map<String, Map<Line, Set<String>>> classes = new HashMap<>();

  SourceLines(@Nullable ClassLoader loader) {
    this.loader = loader == null ? ClassLoader.getSystemClassLoader() : loader;
  }

  /** Returns false only if the frame's line was read, and has nothing that makes this type. */
  boolean mayAllocate(Frame frame, String type) {
    Set<String> types =
        classes
            .computeIfAbsent(frame.className(), this::read)
            .get(new Line(frame.methodName(), frame.lineNumber()));
    return types == null || types.contains(type) || types.contains(ANY_TYPE);
  }

  private Map<Line, Set<String>> read(String className) {
    Map<Line, Set<String>> lines = new HashMap<>();
    try (InputStream in = loader.getResourceAsStream(className.replace('.', '/') + ".class")) {
      if (in != null) {
        ClassVisitor visitor =
            new ClassVisitor(Opcodes.ASM9) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                return new LineScan(name, (access & Opcodes.ACC_NATIVE) != 0, lines);
              }
            };
        new ClassReader(in).accept(visitor, ClassReader.SKIP_FRAMES);
      }
      return lines;
    } catch (IOException | RuntimeException e) {
      // Unreadable, or newer than ASM: then each of its lines may allocate anything.
      return Map.of();
    }
  }

  private static final class LineScan extends MethodVisitor {
    private final String method;
    private final Map<Line, Set<String>> lines;
    private final Set<String> wholeMethod;
    private Set<String> currentLine;

    LineScan(String method, boolean isNative, Map<Line, Set<String>> lines) {
      super(Opcodes.ASM9);
      this.method = method;
      this.lines = lines;
      wholeMethod = lines.computeIfAbsent(new Line(method, 0), line -> new HashSet<>());
      currentLine = wholeMethod;
      if (isNative) {
        add(ANY_TYPE);
      }
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      currentLine = lines.computeIfAbsent(new Line(method, number), line -> new HashSet<>());
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      if (opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY) {
        add(Type.getObjectType(type).getClassName() + (opcode == Opcodes.NEW ? "" : "[]"));
      }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
      if (opcode == Opcodes.NEWARRAY) {
        add(
            switch (operand) {
              case Opcodes.T_BYTE -> "byte[]";
              case Opcodes.T_INT -> "int[]";
              default -> ANY_TYPE;
            });
      }
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
      add(ANY_TYPE);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      boolean isJdk =
          owner.startsWith("java/") || owner.startsWith("jdk/") || owner.startsWith("[");
      if ((isJdk && INTRINSICS.contains(name))
          || (owner.equals("java/lang/invoke/MethodHandle") && HANDLE_CALLS.contains(name))) {
        add(ANY_TYPE);
      }
    }

    private void add(String type) {
      currentLine.add(type);
      wholeMethod.add(type);
    }
  }
}
