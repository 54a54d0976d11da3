package dev.statmem.export.jfr;

/**
 * The types that a recording declares. Names and the order of fields are the JDK's own, since
 * async-profiler's converter reads fields by their position.
 */
enum JfrType {
  BOOLEAN(4, "boolean", ""),
  INT(5, "int", ""),
  LONG(6, "long", ""),
  STRING(7, "java.lang.String", ""),
  SYMBOL(20, "jdk.types.Symbol", "string:STRING"),
  CLASS_LOADER(21, "jdk.types.ClassLoader", "type:*CLASS name:*SYMBOL"),
  PACKAGE(22, "jdk.types.Package", "name:*SYMBOL"),
  CLASS(
      23,
      "java.lang.Class",
      "classLoader:*CLASS_LOADER name:*SYMBOL package:*PACKAGE modifiers:INT hidden:BOOLEAN"),
  METHOD(
      24,
      "jdk.types.Method",
      "type:*CLASS name:*SYMBOL descriptor:*SYMBOL modifiers:INT hidden:BOOLEAN"),
  FRAME_TYPE(25, "jdk.types.FrameType", "description:STRING"),
  FRAME(
      26,
      "jdk.types.StackFrame",
      "method:*METHOD lineNumber:INT bytecodeIndex:INT type:*FRAME_TYPE"),
  STACK(27, "jdk.types.StackTrace", "truncated:BOOLEAN frames:[FRAME"),
  THREAD(28, "java.lang.Thread", "osName:STRING osThreadId:LONG javaName:STRING javaThreadId:LONG"),
  LABEL(40, "jdk.jfr.Label", "value:STRING"),
  CONTENT_TYPE(41, "jdk.jfr.ContentType", ""),
  TIMESTAMP(42, "jdk.jfr.Timestamp", "value:STRING"),
  DATA_AMOUNT(43, "jdk.jfr.DataAmount", "value:STRING"),
  CATEGORY(44, "jdk.jfr.Category", "value:[STRING"),
  ALLOCATION(
      100,
      "jdk.ObjectAllocationSample",
      "startTime:LONG eventThread:*THREAD stackTrace:*STACK objectClass:*CLASS weight:LONG"),
  LIVE(
      101,
      "profiler.LiveObject",
      "startTime:LONG eventThread:*THREAD stackTrace:*STACK objectClass:*CLASS allocationSize:LONG allocationTime:LONG");

  final int id;
  final String fullName;

  /**
   * Each is a name, a colon and a type. A star marks a key of the type's pool, a bracket an array.
   */
  final String fields;

  JfrType(int id, String fullName, String fields) {
    this.id = id;
    this.fullName = fullName;
    this.fields = fields;
  }

  boolean isAnnotation() {
    return fullName.startsWith("jdk.jfr.");
  }

  boolean isEvent() {
    return this == ALLOCATION || this == LIVE;
  }
}
