package dev.statmem.export.pprof;

import dev.statmem.Frame;
import dev.statmem.export.common.FrameNumbers;
import dev.statmem.export.common.Index;
import dev.statmem.export.common.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A profile's locations, functions and one mapping. Ids count from 1, in table order, for Parca.
 */
final class Locations {
  private static final int MAPPING_ID = 1;
  private static final long ADDRESS_LIMIT = 1L << 62;
  private static final long FNV_OFFSET = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  private final Index<String> strings;
  private final Index<String> functionKeys = new Index<>();
  private final FrameNumbers frameIds =
      new FrameNumbers(frame -> add(Names.function(frame), sourcePath(frame), frame.lineNumber()));
  private final Map<String, Integer> labelIds = new HashMap<>();
  private final Message tables = new Message();
  private final Message entry = new Message();
  private final Message line = new Message();
  private int count;

  Locations(Index<String> strings) {
    this.strings = strings;
    // With every has_ flag set, pprof looks for no binary to take symbols from.
    entry
        .number(Fields.MAPPING_ID, MAPPING_ID)
        .number(Fields.MAPPING_MEMORY_LIMIT, ADDRESS_LIMIT)
        .number(Fields.MAPPING_FILENAME, strings.of("java"))
        .number(Fields.MAPPING_HAS_FUNCTIONS, 1)
        .number(Fields.MAPPING_HAS_FILENAMES, 1)
        .number(Fields.MAPPING_HAS_LINE_NUMBERS, 1)
        .number(Fields.MAPPING_HAS_INLINE_FRAMES, 1);
    tables.take(Fields.PROFILE_MAPPING, entry);
  }

  int[] idsOf(List<Frame> stack) {
    return frameIds.of(stack);
  }

  /** Returns the id of a location with no source, such as an allocated type. */
  int idOf(String label) {
    return labelIds.computeIfAbsent(label, name -> add(name, "", 0));
  }

  /** Returns the fields of the profile that were added since it was last drained. */
  Message tables() {
    return tables;
  }

  private int add(String name, String path, int lineNumber) {
    String functionKey = name + '\0' + path;
    int known = functionKeys.values().size();
    int functionId = functionKeys.of(functionKey) + 1;
    if (functionId > known) {
      // No system_name: pprof would demangle it as C++ and cut <init> out of the name.
      entry
          .number(Fields.FUNCTION_ID, functionId)
          .number(Fields.FUNCTION_NAME, strings.of(name))
          .number(Fields.FUNCTION_FILENAME, strings.of(path));
      tables.take(Fields.PROFILE_FUNCTION, entry);
    }
    line.number(Fields.LINE_FUNCTION_ID, functionId).number(Fields.LINE_LINE, lineNumber);
    entry
        .number(Fields.LOCATION_ID, ++count)
        .number(Fields.LOCATION_MAPPING_ID, MAPPING_ID)
        .number(Fields.LOCATION_ADDRESS, address(functionKey, lineNumber))
        .take(Fields.LOCATION_LINE, line);
    tables.take(Fields.PROFILE_LOCATION, entry);
    return count;
  }

  /**
   * Grafana Alloy tells rows apart by address from one scrape to the next, so the address is a hash
   * of the place alone. Of a million locations, two share one with a chance of 1 in 9 million.
   */
  private static long address(String functionKey, int lineNumber) {
    long hash = FNV_OFFSET;
    for (int i = 0; i < functionKey.length(); i++) {
      hash = (hash ^ functionKey.charAt(i)) * FNV_PRIME;
    }
    hash = (hash ^ lineNumber) * FNV_PRIME;
    return Math.max(1, hash >>> 2);
  }

  /** Returns the path under a source root, such as {@code com/shop/Cart.java}, for -list. */
  private static String sourcePath(Frame frame) {
    String fileName = frame.fileName();
    if (fileName == null) {
      return "";
    }
    String className = frame.className();
    return className.substring(0, className.lastIndexOf('.') + 1).replace('.', '/') + fileName;
  }
}
