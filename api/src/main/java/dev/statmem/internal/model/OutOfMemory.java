package dev.statmem.internal.model;

import dev.statmem.Frame;
import java.util.List;

/**
 * An {@code OutOfMemoryError}, whether or not the program caught it.
 *
 * @param message such as {@code Metaspace}
 * @param sizeBytes what was asked for, or 0 if that is unknown
 * @param stack innermost frame first
 */
public record OutOfMemory(
    String message, boolean ofHeap, long sizeBytes, List<Frame> stack, long timeNanos) {}
