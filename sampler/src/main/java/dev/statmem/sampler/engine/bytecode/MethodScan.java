package dev.statmem.sampler.engine.bytecode;

import java.util.HashMap;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * A quick look at a class file's raw bytes, for the methods that may allocate. Most don't, and are
 * then copied without being parsed.
 */
final class MethodScan {
  private static final int METHOD_REFERENCE_TAG = 10;
  private static final int INTERFACE_METHOD_REFERENCE_TAG = 11;

  /** What the weaver must know of a method before it visits the code. */
  record Code(int lengthBytes, int maxLocals) {}

  private final ClassReader reader;
  private final char[] text;
  private final Map<String, Code> candidates = new HashMap<>();
  private boolean overridesClone;

  MethodScan(ClassReader reader) {
    this.reader = reader;
    this.text = new char[reader.getMaxStringLength()];
    int interfaces = reader.header + 6;
    int fields = interfaces + 2 + 2 * reader.readUnsignedShort(interfaces);
    scanMembers(scanMembers(fields));
  }

  /** Returns the methods that may allocate, by name and descriptor. */
  Map<String, Code> candidates() {
    return candidates;
  }

  boolean overridesClone() {
    return overridesClone;
  }

  /** Reads a table of fields or methods, and returns the offset after it. */
  private int scanMembers(int table) {
    int offset = table + 2;
    for (int members = reader.readUnsignedShort(table); members > 0; members--) {
      int member = offset;
      offset += 8;
      for (int attributes = reader.readUnsignedShort(member + 6); attributes > 0; attributes--) {
        if (reader.readUTF8(offset, text).equals("Code")) {
          scanMethod(member, offset + 6);
        }
        offset += 6 + reader.readInt(offset + 2);
      }
    }
    return offset;
  }

  private void scanMethod(int method, int code) {
    String name = reader.readUTF8(method + 2, text);
    String descriptor = reader.readUTF8(method + 4, text);
    overridesClone |= Call.isClone(name, descriptor);
    int lengthBytes = reader.readInt(code + 4);
    if (mayAllocate(code + 8, code + 8 + lengthBytes)
        && !Call.of(reader.getClassName(), name, descriptor).isCountedByCaller()) {
      candidates.put(name + descriptor, new Code(lengthBytes, reader.readUnsignedShort(code + 2)));
    }
  }

  /** Takes every byte for an opcode. An operand that looks like one costs only time. */
  private boolean mayAllocate(int start, int end) {
    for (int offset = start; offset < end; offset++) {
      switch (reader.readByte(offset)) {
        case Opcodes.NEW, Opcodes.NEWARRAY, Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY -> {
          return true;
        }
        case Opcodes.INVOKEVIRTUAL,
            Opcodes.INVOKESPECIAL,
            Opcodes.INVOKESTATIC,
            Opcodes.INVOKEINTERFACE -> {
          if (isAllocatingMethod(reader.readUnsignedShort(offset + 1))) {
            return true;
          }
        }
        default -> {}
      }
    }
    return false;
  }

  private boolean isAllocatingMethod(int constant) {
    int item = constant < reader.getItemCount() ? reader.getItem(constant) : 0;
    int tag = item == 0 ? 0 : reader.readByte(item - 1);
    if (tag != METHOD_REFERENCE_TAG && tag != INTERFACE_METHOD_REFERENCE_TAG) {
      return false;
    }
    int nameAndType = reader.getItem(reader.readUnsignedShort(item + 2));
    String name = reader.readUTF8(nameAndType, text);
    String descriptor = reader.readUTF8(nameAndType + 2, text);
    return Call.of(reader.readClass(item, text), name, descriptor) != Call.ORDINARY;
  }
}
