package dev.statmem.agent.weave;

import dev.statmem.internal.spi.Release;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The template of {@code java.lang.StatmemMemory}, which the code that takes and frees native
 * memory is woven to call. It knows only the JDK's interfaces, and so has a field for each call.
 * {@code OffHeapKinds} writes them before anything is woven. It lies beside {@link StatmemAgent}
 * because a template may name only those of its own package.
 */
public final class StatmemMemory extends ClassValue<Field[]>
    implements Function<Object, @Nullable Object> {
  /** As {@link StatmemAgent#RELEASE}. */
  public static final String RELEASE = Release.VERSION;

  /**
   * A second instance of the JDK's {@code Unsafe}. Direct buffers and segments allocate through it,
   * which tells the woven {@code Unsafe} that they are counted elsewhere.
   */
  private static final Object OTHER_UNSAFE = newUnsafe();

  // The parts of Netty's and the JDK's buffers, as indexes into the names that their fields have.
  private static final int ALLOCATOR = 0;
  private static final int WRAPS = 1;
  private static final int CHUNK = 2;
  private static final int MEMORY = 3;
  private static final int CLEANER = 4;
  private static final int WHOLE_BUFFER = 5;
  private static final List<List<String>> FIELD_NAMES =
      List.of(
          List.of("alloc"),
          List.of("doNotFree"),
          List.of("rootParent", "chunk"),
          List.of("memory", "buffer", "array"),
          List.of("cleaner"),
          List.of("att"));

  /** By resource kind, what takes an address and a size. */
  public static volatile @Nullable Map<String, LongBinaryOperator> takers;

  /** Takes the scope of an automatic arena, and a size. */
  public static volatile @Nullable ObjLongConsumer<Object> automaticSegmentTaken;

  /** Takes an {@code Inflater} or a {@code Deflater}, and its address. */
  public static volatile @Nullable ObjLongConsumer<Object> zlibTaken;

  public static volatile @Nullable LongConsumer addressFreed;
  public static volatile @Nullable LongFunction<@Nullable AutoCloseable> addressFinder;
  public static volatile @Nullable ObjLongConsumer<Object> bufferTaken;
  public static volatile @Nullable Consumer<Object> bufferReleased;

  /** Takes a class, and the length of its file. */
  public static volatile @Nullable ObjLongConsumer<Object> classDefined;

  /** Takes a thread, and the size of stack that it has asked for. */
  public static volatile @Nullable ObjLongConsumer<Object> threadStarted;

  /** Takes an error, and the size of direct memory that it refuses. */
  public static volatile @Nullable ObjLongConsumer<Object> directRefused;

  private static Object newUnsafe() {
    try {
      Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Only the JDK's own classes can call its methods. */
  public static Object otherUnsafe() {
    return OTHER_UNSAFE;
  }

  /** Counts a block of any kind in {@link #takers}, until {@link #freeing} gets its address. */
  public static void taken(long address, long sizeBytes, String kind) {
    Map<String, LongBinaryOperator> byKind = takers;
    try {
      LongBinaryOperator take = byKind == null ? null : byKind.get(kind);
      if (take != null) {
        long unused = take.applyAsLong(address, sizeBytes);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  /** Follows {@code allocateMemory}. */
  @SuppressWarnings("ReferenceEquality")
  public static void allocated(long address, long sizeBytes, Object unsafe) {
    try {
      if (address != 0 && unsafe != OTHER_UNSAFE) {
        taken(address, sizeBytes, "unsafe");
      }
    } catch (VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  /** Comes before {@code reallocateMemory}, which may fail and leave the block as it was. */
  public static @Nullable Object reallocating(long address) {
    LongFunction<@Nullable AutoCloseable> find = addressFinder;
    try {
      return find == null ? null : find.apply(address);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
      return null;
    }
  }

  /** Comes before the free, after which another thread may get the address. */
  public static void freeing(long address) {
    LongConsumer free = addressFreed;
    try {
      if (free != null) {
        free.accept(address);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  public static void allocatedSegment(long address, long sizeBytes, @Nullable Object scope) {
    try {
      if (scope != null && scope.getClass().getName().contains("Implicit")) {
        call(automaticSegmentTaken, scope, sizeBytes);
      } else {
        taken(address, sizeBytes, "segment");
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  public static void openedZlib(Object owner, long address) {
    call(zlibTaken, owner, address);
  }

  /** Follows each change of a Netty buffer's memory. */
  public static void sizedBuffer(Object buffer, int sizeBytes) {
    call(bufferTaken, buffer, sizeBytes);
  }

  public static void resizingBuffer(Object buffer, int newBytes, int oldBytes) {
    if (newBytes != oldBytes) {
      sizedBuffer(buffer, newBytes);
    }
  }

  /** Comes before the buffer goes back to its pool, where another thread may get it. */
  public static void releasingBuffer(Object buffer) {
    Consumer<Object> release = bufferReleased;
    try {
      if (release != null) {
        release.accept(buffer);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  public static void defined(Object type, int fileBytes) {
    call(classDefined, type, fileBytes);
  }

  /** Its caller holds the thread's monitor. */
  public static void started(Object thread, long stackBytes) {
    call(threadStarted, thread, stackBytes);
  }

  /** The monitor keeps a short thread from ending before it is counted. The JVM takes it next. */
  public static void ending(Object thread) {
    synchronized (thread) {
      releasingBuffer(thread);
    }
  }

  public static void refused(Object error, long sizeBytes) {
    call(directRefused, error, sizeBytes);
  }

  private static void call(@Nullable ObjLongConsumer<Object> hook, Object object, long value) {
    try {
      if (hook != null) {
        hook.accept(object, value);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      StatmemAgent.FAILURES.incrementAndGet();
    }
  }

  /**
   * Returns the object whose collection frees a Netty buffer's memory. That is one that never dies
   * if only a release can. It is null for memory that the buffer only wraps, and for a chunk of the
   * adaptive pool, which is a buffer itself. This runs none of Netty's code, and is here since only
   * {@code java.base} may read the fields of any module.
   */
  @Override
  public @Nullable Object apply(Object buffer) {
    Object allocator = read(buffer, ALLOCATOR);
    if (Boolean.TRUE.equals(read(buffer, WRAPS))
        || (allocator != null
            && allocator.getClass().getName().endsWith(".AdaptiveByteBufAllocator"))) {
      return null;
    }
    Object chunk = read(buffer, CHUNK);
    Object keeper = chunk == null ? buffer : chunk;
    Object memory = read(keeper, MEMORY);
    while (memory instanceof Buffer && read(memory, CLEANER) == null) {
      memory = read(memory, WHOLE_BUFFER);
    }
    return memory instanceof Buffer || memory instanceof byte[] ? keeper : Object.class;
  }

  /** Returns null also if the object has no such field. */
  private @Nullable Object read(Object object, int part) {
    Field field = get(object.getClass())[part];
    try {
      return field == null ? null : field.get(object);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a class's field for each part, where it has one. */
  @Override
  protected Field[] computeValue(Class<?> owner) {
    Field[] parts = new Field[FIELD_NAMES.size()];
    for (int part = 0; part < parts.length; part++) {
      for (String name : FIELD_NAMES.get(part)) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
          for (Field field : type.getDeclaredFields()) {
            if (parts[part] == null && field.getName().equals(name)) {
              field.setAccessible(true);
              parts[part] = field;
            }
          }
        }
      }
    }
    return parts;
  }
}
