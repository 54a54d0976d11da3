package dev.statmem.sampler.engine.bytecode;

/**
 * What a method's result means for the count.
 *
 * <p>Some JDK methods allocate in native code, and the JIT replaces others with code of its own,
 * hooks and all. Their results are counted where they are called, and their bodies are left alone,
 * so that each object counts once whichever code made it.
 */
enum Call {
  ORDINARY,
  RETURNS_NEW,
  RETURNS_NEW_NESTED,
  /** Returns its last argument if that is large enough, and otherwise a new array. */
  RETURNS_NEW_OR_BUFFER,
  /** {@code clone()}, which may or may not be the native one. */
  CLONE;

  static Call of(String owner, String name, String descriptor) {
    if (isClone(name, descriptor)) {
      return owner.startsWith("[") ? RETURNS_NEW : CLONE;
    }
    return switch (owner) {
      case "java/util/Arrays" ->
          newIf(name.startsWith("copyOf") && descriptor.contains("Ljava/lang/Class;)"));
      case "java/lang/reflect/Array" ->
          name.equals("newInstance") && descriptor.contains("[I)")
              ? RETURNS_NEW_NESTED
              : newIf(name.equals("newInstance"));
      case "java/lang/StringUTF16" ->
          newIf(
              name.equals("newBytesFor")
                  || (name.equals("toBytes") && descriptor.equals("([CII)[B")));
      // Capturing lambdas, constructor handles and string concatenation all end here.
      case "jdk/internal/misc/Unsafe" ->
          newIf(name.equals("allocateInstance") || name.equals("allocateUninitializedArray0"));
      case "jdk/internal/reflect/NativeConstructorAccessorImpl",
          "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" ->
          newIf(name.equals("newInstance0"));
      case "java/math/BigInteger" ->
          name.equals("implMultiplyToLen") ? RETURNS_NEW_OR_BUFFER : ORDINARY;
      default -> ORDINARY;
    };
  }

  static boolean isClone(String name, String descriptor) {
    return name.equals("clone") && descriptor.equals("()Ljava/lang/Object;");
  }

  /** Returns whether a class generates hidden classes that may hold a {@code new}. */
  static boolean generatesClasses(String className) {
    return className.equals("java/lang/invoke/InnerClassLambdaMetafactory")
        || className.equals("java/lang/invoke/StringConcatFactory$InlineHiddenClassStrategy");
  }

  boolean isCountedByCaller() {
    return this != ORDINARY && this != CLONE;
  }

  private static Call newIf(boolean condition) {
    return condition ? RETURNS_NEW : ORDINARY;
  }
}
