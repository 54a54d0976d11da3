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
    return ZLIB.equals(site.resourceKind()) ? "estimated size" : null;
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
      default -> null;
    };
  }

  /** Returns whether a site's samples end only by a release, so that none of them is garbage. */
  public static boolean endsByRelease(SiteKey site) {
    return site.type().equals(site.resourceKind());
  }
}
