package dev.statmem.ledger.naming;

import dev.statmem.Frame;
import dev.statmem.internal.model.SiteKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The resource kinds that the agent feeds, and how their figures relate. */
public final class OffHeap {
  public static final String DIRECT = "direct";
  public static final String BYTEBUF = "bytebuf";
  public static final String SEGMENT = "segment";
  public static final String UNSAFE = "unsafe";
  public static final String ZLIB = "zlib";
  public static final String MALLOC = "malloc";
  public static final String CLASS = "class";
  public static final String THREAD = "thread";

  /** The kinds that come from the C library. No byte is in two of them. */
  public static final List<String> NATIVE_KINDS = List.of(DIRECT, SEGMENT, UNSAFE, ZLIB, MALLOC);

  /** Where a class comes from a class path or a call site's first use, and so comes only once. */
  private static final List<String> ONCE_ONLY =
      List.of(
          "jdk.internal.loader.BuiltinClassLoader.defineClass",
          "org.springframework.boot.loader.",
          "io.quarkus.bootstrap.runner.RunnerClassLoader.",
          "java.lang.invoke.MethodHandleNatives.link",
          "java.lang.invoke.InvokerBytecodeGenerator.",
          "java.lang.invoke.ClassSpecializer",
          "jdk.internal.reflect.MethodAccessorGenerator");

  /** Why Netty took some memory, which {@link #BYTEBUF} then counts again. */
  public enum Backing {
    CHUNK("a chunk of Netty's pool; see bytebuf for who holds it"),
    BUFFER("the memory of a Netty buffer; see bytebuf");

    private final String remark;

    Backing(String remark) {
      this.remark = remark;
    }
  }

  /** Netty's own frames come within this many of the top. */
  private static final int NETTY_DEPTH = 24;

  private OffHeap() {}

  /** Returns why Netty took a site's memory, or null if it didn't. A relocated copy counts too. */
  public static @Nullable Backing backing(SiteKey site) {
    String kind = site.resourceKind();
    if (kind == null
        ? !site.type().equals("byte[]")
        : !(kind.equals(DIRECT) || kind.equals(SEGMENT) || kind.equals(UNSAFE))) {
      return null;
    }
    Backing found = null;
    List<Frame> stack = site.stack();
    for (Frame frame : stack.subList(0, Math.min(NETTY_DEPTH, stack.size()))) {
      String name = frame.className();
      if ((name.contains(".PoolArena$") && frame.methodName().endsWith("Chunk"))
          || (name.contains(".AdaptiveByteBufAllocator$") && name.endsWith("ChunkAllocator"))) {
        return Backing.CHUNK;
      } else if (kind != null && name.contains(".Unpooled") && name.endsWith("DirectByteBuf")) {
        found = Backing.BUFFER;
      }
    }
    return found;
  }

  /** Returns what a report says beside a site, or null. */
  public static @Nullable String remark(SiteKey site) {
    Backing backing = backing(site);
    if (backing != null) {
      return backing.remark;
    }
    if (ZLIB.equals(site.resourceKind())) {
      return isLoadedOnce(site) ? "for loading classes" : "estimated size";
    }
    return isLoadedOnce(site) ? "loaded once" : null;
  }

  /**
   * Returns whether a site is of the program's start, however late it comes: a class from the class
   * path, or an inflater that reads one.
   */
  public static boolean isLoadedOnce(SiteKey site) {
    if (ZLIB.equals(site.resourceKind())) {
      return site.stack().stream()
          .anyMatch(
              frame ->
                  frame.className().equals("java.lang.ClassLoader")
                      && frame.methodName().equals("loadClass"));
    }
    for (Frame frame : CLASS.equals(site.resourceKind()) ? site.stack() : List.<Frame>of()) {
      String name = frame.className() + "." + frame.methodName();
      if (ONCE_ONLY.stream().anyMatch(name::startsWith)) {
        return true;
      } else if (!name.startsWith("java.") && !name.startsWith("jdk.internal.")) {
        break; // Someone else has asked for it.
      }
    }
    return false;
  }

  /** Returns whether a kind's bytes are in no other figure of the process's. */
  public static boolean isOwnMemory(String kind) {
    return !kind.equals(BYTEBUF) && !kind.equals(CLASS) && !kind.equals(THREAD);
  }

  /** Names a site's kind, with the classes or the library where that tells more. */
  public static String describe(SiteKey site) {
    String kind = site.resourceKind();
    boolean typed = CLASS.equals(kind) || MALLOC.equals(kind);
    return kind == null
        ? site.type()
        : "resource " + kind + (typed ? " (" + site.type() + ")" : "");
  }

  /** Returns that remark in brackets after a space, or nothing. */
  public static String aside(SiteKey site) {
    String remark = remark(site);
    return remark == null ? "" : " (" + remark + ")";
  }

  /** Returns what a report says of a whole kind, or null. */
  public static @Nullable String remark(String kind) {
    return switch (kind) {
      case BYTEBUF ->
          "These bytes lie inside the heap, direct, segment or unsafe. Don't add them to those.";
      case ZLIB -> "These sizes are estimates, from zlib's documentation.";
      case CLASS -> "These sizes are estimates of metaspace, scaled to its growth.";
      case THREAD -> "These bytes are reserved stack, of which a thread touches little.";
      default -> null;
    };
  }

  /** Returns whether a site's samples end only by a release, so that none of them is garbage. */
  public static boolean endsByRelease(SiteKey site) {
    return site.type().equals(site.resourceKind()) || MALLOC.equals(site.resourceKind());
  }
}
