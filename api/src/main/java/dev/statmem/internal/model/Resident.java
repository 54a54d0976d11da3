package dev.statmem.internal.model;

/**
 * The memory that the whole process has in RAM, and the parts of it that the JVM can name.
 *
 * @param totalBytes 0 where the system doesn't tell
 * @param fileBytes the pages of mapped files, which the system can take back
 * @param heapBytes about how much of the heap has been touched, whether it is in use or not
 * @param codeBytes metaspace and the code cache
 */
public record Resident(long totalBytes, long fileBytes, long heapBytes, long codeBytes) {
  /** Stands for no reading, as in a file of 0.1.0. */
  public static final Resident NONE = new Resident(0, 0, 0, 0);

  /** Returns whether there was a reading, even one that lacks the total. */
  public boolean wasRead() {
    return totalBytes > 0 || heapBytes > 0 || codeBytes > 0;
  }
}
