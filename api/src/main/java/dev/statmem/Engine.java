package dev.statmem;

/** How allocations are picked. */
public enum Engine {
  /** {@link #JVMTI} where it can start, else {@link #BYTECODE} with one warning that says why. */
  AUTO,
  /** The JVM's own sampler, through a native shim. It costs nothing between samples. */
  JVMTI,
  /** A countdown woven into each allocation. It needs {@code -javaagent} or self-attach. */
  BYTECODE
}
