package dev.statmem.internal.model;

/**
 * The memory that the whole process has in RAM, and the parts of it that the JVM can name.
 *
 * @param totalBytes 0 where the system doesn't tell
 * @param fileBytes the pages of mapped files, which the system can take back
 * @param heapBytes the pages of the heap, whether they are in use or not
 * @param codeBytes metaspace and the code cache
 * @param stackBytes the pages of threads' stacks
 * @param limitBytes the container's, or 0 if there is none
 */
public record Resident(
    long totalBytes,
    long fileBytes,
    long heapBytes,
    long codeBytes,
    long stackBytes,
    long limitBytes,
    Counts counts) {
  /**
   * The JVM's own counts.
   *
   * @param metaspaceLimitBytes 0 if there is none
   * @param reservedStackBytes if each thread has a stack of the usual size
   */
  public record Counts(
      long metaspaceBytes, long metaspaceLimitBytes, long threads, long reservedStackBytes) {
    /** As in a file of 0.2.0. */
    public static final Counts NONE = new Counts(0, 0, 0, 0);
  }

  /** Stands for no reading, as in a file of 0.1.0. */
  public static final Resident NONE = new Resident(0, 0, 0, 0);

  public Resident(long totalBytes, long fileBytes, long heapBytes, long codeBytes) {
    this(totalBytes, fileBytes, heapBytes, codeBytes, 0, 0, Counts.NONE);
  }

  public Resident with(Counts other) {
    return new Resident(totalBytes, fileBytes, heapBytes, codeBytes, stackBytes, limitBytes, other);
  }

  /** Returns whether there was a reading, even one that lacks the total. */
  public boolean wasRead() {
    return totalBytes > 0 || heapBytes > 0 || codeBytes > 0;
  }

  /** Returns what counts against a container's limit for good. */
  public long anonymousBytes() {
    return totalBytes - fileBytes;
  }
}
