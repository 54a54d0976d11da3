package dev.statmem.export.pprof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.ledger.log.VarintBuffer;

/** A protocol buffer message in the making, with the two wire types that pprof uses. */
final class Message extends VarintBuffer {
  private static final int VARINT = 0;
  private static final int LENGTH_DELIMITED = 2;

  /** Adds an integer field, unless it is 0, which is what a missing field means. */
  Message number(int field, long value) {
    if (value != 0) {
      varint(field << 3 | VARINT);
      varint(value);
    }
    return this;
  }

  /** Adds a string field. It is valid UTF-8: a lone surrogate becomes a question mark. */
  Message string(int field, String value) {
    varint(field << 3 | LENGTH_DELIMITED);
    delimited(value.getBytes(UTF_8));
    return this;
  }

  /** Moves a nested message or a packed list into a field, and leaves it empty for reuse. */
  Message take(int field, Message nested) {
    varint(field << 3 | LENGTH_DELIMITED);
    varint(nested.size());
    for (long i = 0; i < nested.size(); i++) {
      put(nested.get(i));
    }
    nested.clear();
    return this;
  }
}
