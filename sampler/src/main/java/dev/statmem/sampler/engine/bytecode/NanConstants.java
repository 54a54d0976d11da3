package dev.statmem.sampler.engine.bytecode;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;

/**
 * Keeps retransformation from multiplying a class's NaN constants.
 *
 * <p>The JVM appends to a class's constants each one of the new version that it finds no equal for,
 * and no NaN equals another. It then hands all of them to the next transformation. Left alone, they
 * would triple with each start and close, and {@code Math} would overflow its pool after ten.
 */
public final class NanConstants {
  private static final int FLOAT_TAG = 4;
  private static final int DOUBLE_TAG = 6;

  private NanConstants() {}

  /** Returns the class file without repeated NaNs, or the same array if it has none. */
  public static byte[] merged(byte[] classFile) {
    try {
      ClassReader reader = new ClassReader(classFile);
      if (count(reader, FLOAT_TAG) <= 1 && count(reader, DOUBLE_TAG) <= 1) {
        return classFile;
      }
      ClassWriter withNewPool = new ClassWriter(0);
      reader.accept(withNewPool, 0);
      return withNewPool.toByteArray();
    } catch (RuntimeException unreadable) {
      return classFile;
    }
  }

  private static int count(ClassReader reader, int tag) {
    int count = 0;
    for (int item = 1; item < reader.getItemCount(); item++) {
      // The slot after a long or a double has no offset.
      int offset = reader.getItem(item);
      if (offset > 0
          && reader.readByte(offset - 1) == tag
          && (tag == FLOAT_TAG
              ? Float.isNaN(Float.intBitsToFloat(reader.readInt(offset)))
              : Double.isNaN(Double.longBitsToDouble(reader.readLong(offset))))) {
        count++;
      }
    }
    return count;
  }
}
