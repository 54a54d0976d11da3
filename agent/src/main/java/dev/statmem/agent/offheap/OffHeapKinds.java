package dev.statmem.agent.offheap;

import dev.statmem.agent.weave.Hooks;
import dev.statmem.agent.weave.StatmemMemory;
import dev.statmem.agent.weave.Weaving;
import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Backends;
import dev.statmem.internal.spi.Blocks;
import dev.statmem.sampler.spi.AgentSupport;
import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.ObjLongConsumer;
import java.util.zip.Deflater;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the kinds {@code bytebuf}, {@code segment}, {@code unsafe}, {@code zlib}, {@code class}
 * and {@code thread}.
 */
public final class OffHeapKinds implements Weaving.Part {
  /** Those that woven code counts by an address and a size alone. */
  private static final List<String> KINDS_BY_ADDRESS = List.of("unsafe", "segment");

  // What zlib documents for the window and the memory level that the JDK asks for.
  private static final long DEFLATER_BYTES = (128 + 128 + 6) << 10;
  private static final long INFLATER_BYTES = (32 + 7) << 10;

  private final Hooks hooks;
  private final Consumer<String> notes;

  private OffHeapKinds(Hooks hooks, Consumer<String> notes) {
    this.hooks = hooks;
    this.notes = notes;
  }

  /** Returns null, with a note, if it can't be done, and also if an earlier agent has done it. */
  public static @Nullable OffHeapKinds connect(
      Instrumentation instrumentation, Consumer<String> notes) {
    try {
      Hooks hooks = new Hooks(instrumentation, StatmemMemory.class);
      AgentSupport.rehearseBlocks();
      return connect(hooks) ? new OffHeapKinds(hooks, notes) : null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      notes.accept(
          "Memory outside the heap is not tracked (" + e + "). off-heap=false silences this.");
      return null;
    }
  }

  public void disconnect() {
    hooks.disconnect();
  }

  private static boolean connect(Hooks hooks) throws ReflectiveOperationException {
    @SuppressWarnings("unchecked")
    Function<Object, @Nullable Object> keeperOf =
        (Function<Object, @Nullable Object>) hooks.type().getConstructor().newInstance();
    Map<String, LongBinaryOperator> takers = new HashMap<>();
    for (String kind : KINDS_BY_ADDRESS) {
      takers.put(kind, (address, bytes) -> take(kind, address, bytes, null));
    }
    ObjLongConsumer<Object> automaticSegmentTaken =
        (scope, bytes) -> take("segment", 0, bytes, scope);
    ObjLongConsumer<Object> zlibTaken =
        (owner, address) ->
            take(
                "zlib",
                address,
                owner instanceof Deflater ? DEFLATER_BYTES : INFLATER_BYTES,
                owner);
    LongConsumer addressFreed = address -> blocks().free(address);
    LongFunction<@Nullable AutoCloseable> addressFinder = address -> blocks().find(address);
    ObjLongConsumer<Object> bufferTaken =
        (buffer, bytes) -> blocks().takeBuffer("bytebuf", buffer, bytes, keeperOf);
    Consumer<Object> bufferReleased = buffer -> blocks().releaseBuffer(buffer);
    ObjLongConsumer<Object> classDefined =
        (type, bytes) -> blocks().takeClass((Class<?>) type, (int) bytes);
    ObjLongConsumer<Object> threadStarted =
        (thread, bytes) -> blocks().takeThread((Thread) thread, bytes);
    ObjLongConsumer<Object> directRefused =
        (error, bytes) -> blocks().refused((Throwable) error, bytes);
    // Loads what these need, since they may run while a class is being loaded.
    addressFreed.accept(0);
    return hooks.connect("takers", takers)
        && hooks.connect("automaticSegmentTaken", automaticSegmentTaken)
        && hooks.connect("zlibTaken", zlibTaken)
        && hooks.connect("addressFreed", addressFreed)
        && hooks.connect("addressFinder", addressFinder)
        && hooks.connect("bufferTaken", bufferTaken)
        && hooks.connect("bufferReleased", bufferReleased)
        && hooks.connect("classDefined", classDefined)
        && hooks.connect("threadStarted", threadStarted)
        && hooks.connect("directRefused", directRefused);
  }

  private static long take(String kind, long address, long sizeBytes, @Nullable Object owner) {
    blocks().take(kind, address, sizeBytes, owner);
    return address;
  }

  /** The program may replace the agent's sampler with its own, or close it. */
  static Blocks blocks() {
    Backend running = Backends.running();
    return running == null ? Blocks.NONE : running.blocks();
  }

  @Override
  public boolean mayWeave(@Nullable ClassLoader loader, String name) {
    return NettyWeaver.mayWeave(name) || (loader == null && JdkWeavers.of(name) != null);
  }

  @Override
  public byte @Nullable [] weave(String name, byte[] classFile) {
    boolean netty = NettyWeaver.mayWeave(name);
    try {
      ClassReader reader = new ClassReader(classFile);
      MemoryWeaver weaver = netty ? NettyWeaver.of(name, reader) : JdkWeavers.of(name);
      return weaver == null ? null : weaver.weave(reader);
    } catch (RuntimeException e) {
      notes.accept(
          name.replace('/', '.')
              + " runs unchanged, since "
              + (e instanceof UnsupportedOperationException
                  ? e.getMessage()
                  : "it can't be read (" + e + ")")
              + (netty
                  ? ". This version of Netty is not recognised, so the figures lack what that class takes."
                  : ". What it takes is missing, or counts as unsafe."));
      return null;
    }
  }
}
