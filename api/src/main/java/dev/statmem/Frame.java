package dev.statmem;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One line of a stack. */
public final class Frame {
  private final String className;
  private final String methodName;
  private final @Nullable String fileName;
  private final int lineNumber;
  private final int hash;

  private Frame(String className, String methodName, @Nullable String fileName, int lineNumber) {
    this.className = className;
    this.methodName = methodName;
    this.fileName = fileName;
    this.lineNumber = lineNumber;
    int names = (className.hashCode() * 31 + methodName.hashCode()) * 31;
    this.hash = (names + Objects.hashCode(fileName)) * 31 + lineNumber;
  }

  /**
   * Returns a frame with these parts. A line below 1 means that it is unknown.
   *
   * @throws NullPointerException if the class name or the method name is null
   */
  public static Frame of(
      String className, String methodName, @Nullable String fileName, int lineNumber) {
    return new Frame(className, methodName, fileName, Math.max(0, lineNumber));
  }

  /** Returns the binary name, without the per-run parts of a lambda's or hidden class's name. */
  public String className() {
    return className;
  }

  /** Returns the method's name, with no signature. */
  public String methodName() {
    return methodName;
  }

  /** Returns the source file's name, or null if the class doesn't say. */
  public @Nullable String fileName() {
    return fileName;
  }

  /** Returns the source line, or 0 if it is unknown. */
  public int lineNumber() {
    return lineNumber;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Frame frame
        && lineNumber == frame.lineNumber
        && className.equals(frame.className)
        && methodName.equals(frame.methodName)
        && Objects.equals(fileName, frame.fileName);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Returns the frame as a stack trace prints it, which IDEs turn into a link. */
  @Override
  public String toString() {
    String line = lineNumber > 0 ? ":" + lineNumber : "";
    return className
        + "."
        + methodName
        + "("
        + (fileName == null ? "Unknown Source" : fileName + line)
        + ")";
  }
}
