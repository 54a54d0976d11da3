package dev.statmem.sampler.holders;

import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.Shim;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One walk of the heap by the shim, in a JVMTI environment of its own. One thread owns it, and
 * calls {@link #limit}, {@link #start}, {@link #nodeOf}, {@link #run}, {@link #ending} and {@link
 * #graph} in that order.
 */
final class HeapWalk implements AutoCloseable {
  /** Why a walk ended. The shim knows the ordinals. */
  enum Ending {
    COMPLETE,
    OUT_OF_TIME,
    OUT_OF_MEMORY,
    /** What it took for addresses were none. */
    MISREAD,
    // The rest are of a copy.
    UNDER_WAY,
    /** It would have waited for a thread that it lacks. */
    BLOCKED,
    LOST,
    NO_COPY
  }

  /** The instances of a class that get a node each, in a heap too large for all to have one. */
  private static final int CROWD = 1_024;

  private static final int MAX_CLASS_FIELDS = 32;

  /**
   * The first interval of the picks is for this many times too many, since garbage counts in it.
   */
  private static final int FIRST_PICKS = 4;

  /** Where HotSpot keeps an object's address, in words from its tag. Searches take turns. */
  private static int addressWord = Integer.getInteger("statmem.test.addressWord", -2);

  private final long handle;

  HeapWalk() {
    Shim.load();
    handle = create();
  }

  static boolean knowsAddresses() {
    return addressWord != 0;
  }

  static void forgetAddresses() {
    addressWord = 0;
  }

  /** Returns false if it is to run in a copy of the process, and can't. */
  boolean limit(long maxNativeBytes, boolean copies, boolean sparesFrames) {
    return limit(handle, maxNativeBytes, copies, sparesFrames);
  }

  Class<?>[] loadedClasses() {
    return loadedClasses(handle);
  }

  /** Returns the platform threads. */
  Thread[] threads() {
    return threads(handle);
  }

  /** Returns how many frames the platform threads have. It stops each in turn, briefly. */
  long frameCount() {
    long frames = 0;
    for (Thread thread : threads()) {
      frames += frameCount(handle, thread);
    }
    return frames;
  }

  /** Gives each class its node, and returns false if the budget is too small for that. */
  @SuppressWarnings("EnumOrdinal")
  boolean start(HeapTypes types, SearchBudget budget) {
    long intervalBytes = Math.max(64, Jvm.heapBytesInUse() / FIRST_PICKS / budget.picks());
    pick(handle, addressWord, intervalBytes, budget.picks(), System.nanoTime());
    if (!reserve(handle, types.count(), budget.fitsEveryObject() ? Integer.MAX_VALUE : CROWD)) {
      return false;
    }
    for (int type = 1; type <= types.count(); type++) {
      if (nodeOf(types.classOf(type)) != type) {
        return false;
      }
      describe(
          handle,
          type,
          types.kind(type).ordinal(),
          Object[].class.isAssignableFrom(types.classOf(type)),
          types.isUnloadable(type),
          types.referenceField(type, "referent"),
          types.referenceField(type, "discovered"));
    }
    return true;
  }

  /** Gives an object a node of its own and returns it, or 0 if the budget is spent. */
  int nodeOf(Object object) {
    return tag(handle, object);
  }

  /**
   * Returns the threads, and the classes with the values of their own fields. The most telling come
   * last, so that they are the first to claim a shared group.
   */
  Object[] starts(HeapTypes types, Thread[] threads) {
    List<Object> unloadable = new ArrayList<>();
    List<Object> jdk = new ArrayList<>();
    List<Object> program = new ArrayList<>();
    Object[] values = new Object[MAX_CLASS_FIELDS];
    for (int type = 1; type <= types.count(); type++) {
      Class<?> loaded = types.classOf(type);
      List<Object> starts =
          types.isUnloadable(type) ? unloadable : HeapTypes.isJdk(loaded) ? jdk : program;
      starts.add(loaded);
      for (int i = readClass(handle, loaded, values) - 1; i >= 0; i--) {
        // The JVM reports the loader itself, and a class would begin the next class's values.
        if (!(values[i] instanceof Class<?> || values[i] instanceof ClassLoader)) {
          starts.add(values[i]);
        }
      }
    }
    return Stream.of(unloadable, Arrays.asList(threads), jdk, program)
        .flatMap(List::stream)
        .toArray();
  }

  /**
   * Stops the world and records the graph, or starts the copy that does.
   *
   * @param lastThread the highest node of a thread or a class
   * @param fromRoots whether to walk the JVM's roots too, and so local variables
   */
  void run(
      Object[] starts, int lastThread, boolean fromRoots, long limitNanos, boolean followSoft) {
    follow(handle, starts, lastThread, fromRoots, limitNanos, followSoft);
  }

  /** It may be called again only after {@code UNDER_WAY}. */
  Ending ending() {
    return Ending.values()[ending(handle)];
  }

  long pickIntervalBytes() {
    return pickIntervalBytes(handle);
  }

  /** Returns zeroed native memory, once, or null if the budget is spent. */
  @Nullable IntBuffer scratch(long ints) {
    ByteBuffer memory = scratch(handle, ints * Integer.BYTES);
    return memory == null ? null : memory.order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  long referenceCount() {
    return referenceCount(handle);
  }

  /** Returns whether objects were merged into groups, which hides some of their holders. */
  boolean grouped() {
    return grouped(handle);
  }

  /** Returns a view of native memory, which must not be used after {@link #close}. */
  HeapGraph graph() {
    return new HeapGraph(views(0), views(1), views(2));
  }

  /** Takes the index of the nodes, the edges or the picks. */
  private ByteBuffer[] views(int which) {
    List<ByteBuffer> views = new ArrayList<>();
    for (ByteBuffer next;
        (next = view(handle, which, views.size() * HeapGraph.CHUNK, HeapGraph.CHUNK)) != null; ) {
      views.add(next.order(ByteOrder.nativeOrder()));
    }
    return views.toArray(new ByteBuffer[0]);
  }

  /** Returns the class whose method has a local root, or null if the JVM no longer knows it. */
  @Nullable Class<?> methodOwner(int localLabel) {
    return methodOwner(handle, HeapGraph.FIRST_LOCAL - localLabel);
  }

  @Nullable String methodName(int localLabel) {
    return methodName(handle, HeapGraph.FIRST_LOCAL - localLabel);
  }

  /**
   * Returns the fields that a class declares, in order; none if it is not linked yet. Reflection
   * would load the fields' types, and hides some fields.
   */
  List<String> fieldNames(Class<?> type) {
    String[] names = fieldNames(handle, type);
    return names == null ? List.of() : List.of(names);
  }

  @Override
  public void close() {
    dispose(handle);
  }

  private static native long create();

  private static native boolean limit(
      long handle, long maxBytes, boolean copies, boolean sparesFrames);

  private static native void pick(
      long handle, int addressWord, long intervalBytes, int most, long seed);

  private static native int readClass(long handle, Class<?> type, Object[] into);

  private static native Class<?>[] loadedClasses(long handle);

  private static native Thread[] threads(long handle);

  private static native int frameCount(long handle, Thread thread);

  private static native boolean reserve(long handle, int classCount, int crowd);

  private static native int tag(long handle, Object object);

  private static native void describe(
      long handle,
      int type,
      int kind,
      boolean array,
      boolean unloadable,
      int referent,
      int discovered);

  private static native void follow(
      long handle,
      Object[] starts,
      int lastThread,
      boolean fromRoots,
      long limitNanos,
      boolean followSoft);

  private static native int ending(long handle);

  private static native long pickIntervalBytes(long handle);

  private static native @Nullable ByteBuffer scratch(long handle, long bytes);

  private static native long referenceCount(long handle);

  private static native boolean grouped(long handle);

  private static native @Nullable ByteBuffer view(long handle, int which, int first, int most);

  private static native @Nullable Class<?> methodOwner(long handle, int index);

  private static native @Nullable String methodName(long handle, int index);

  private static native String @Nullable [] fieldNames(long handle, Class<?> type);

  private static native void dispose(long handle);
}
