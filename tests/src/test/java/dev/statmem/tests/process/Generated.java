package dev.statmem.tests.process;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Defines empty classes that differ only in a number. */
final class Generated extends ClassLoader {
  /** As with real classes, metaspace is then full before the compressed class space is. */
  private static final int CONSTANTS = 80;

  Class<?> define(int number) {
    byte[] file = file("shop/Rule" + number);
    return defineClass(null, file, 0, file.length);
  }

  static byte[] file(String name) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(0xCAFEBABE);
      out.writeInt(61);
      out.writeShort(5 + CONSTANTS);
      for (String type : new String[] {name, "java/lang/Object"}) {
        out.writeByte(1);
        out.writeUTF(type);
        out.writeByte(7);
        out.writeShort(type.equals(name) ? 1 : 3);
      }
      for (int i = 0; i < CONSTANTS; i++) {
        out.writeByte(3);
        out.writeInt(i);
      }
      for (int word : new int[] {0x21, 2, 4, 0, 0, 0, 0}) {
        out.writeShort(word);
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return bytes.toByteArray();
  }
}
