#include "code.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "platform.h"
#include "vm_tables.h"

#define MAX_CODE_HEAPS 4
#define FREE_SEGMENT 0xff
#define MAX_TABLE_BYTES 512

typedef struct {
  word low, map;
  const volatile word *high; /* It rises as the JVM commits more. */
  int32_t segment_shift;
} code_heap;

/* Offsets into HotSpot's types. All that follows is written once, as it is located. */
static struct {
  int64_t block_bytes, block_used, blob_name, frame_words, stubs, compile_id;
  int64_t const_method, const_method_bytes, const_words, code_bytes, method_number, pool, holder;
} at;

static word interpreter_low, interpreter_high, call_stub_return;
static code_heap heaps[MAX_CODE_HEAPS];
static int32_t heap_count;
static jlong (*unloaded_classes)(JNIEnv *, jobject);

/* The JVM's own string "nmethod", once a walk has met it. */
static _Atomic word compiled_name;

static int32_t int_at(word address) { return *(const int32_t *)address; }

/* Returns the code that holds an address, or 0. */
static word blob_at(word pc) {
  for (const code_heap *heap = heaps; heap < heaps + heap_count; heap++) {
    if (pc >= heap->low && pc < *heap->high) {
      const volatile uint8_t *map = (const volatile uint8_t *)heap->map;
      word segment = (pc - heap->low) >> heap->segment_shift;
      for (uint8_t back; (back = map[segment]) != 0; segment -= back) {
        if (back == FREE_SEGMENT || back > segment) {
          return 0;
        }
      }
      word block = heap->low + (segment << heap->segment_shift);
      return *(const bool *)(block + at.block_used) ? block + at.block_bytes : 0;
    }
  }
  return 0;
}

static bool is_named(word name, const char *beginning) {
  return strncmp((const char *)name, beginning, strlen(beginning)) == 0;
}

static bool is_compiled_method(word name) {
  if (name != atomic_load_explicit(&compiled_name, memory_order_relaxed)) {
    if (!is_named(name, "nmethod")) {
      return false;
    }
    atomic_store_explicit(&compiled_name, name, memory_order_relaxed);
  }
  return true;
}

code code_at(word pc) {
  if (pc >= interpreter_low && pc < interpreter_high) {
    return (code){.kind = CODE_INTERPRETER};
  }
  word blob = pc == call_stub_return ? 0 : blob_at(pc);
  if (blob == 0) {
    return (code){.kind = pc == call_stub_return ? CODE_ENTRY : CODE_UNKNOWN};
  }
  word name = word_at(blob + at.blob_name, 0);
  int32_t frame_words = int_at(blob + at.frame_words);
  if (frame_words >= 2 && is_compiled_method(name)) {
    /* A frame that is being deoptimised returns into its method's stubs. */
    bool deoptimised = pc >= blob + (word)int_at(blob + at.stubs);
    return (code){deoptimised ? CODE_UNKNOWN : CODE_COMPILED, frame_words,
                  int_at(blob + at.compile_id)};
  } else if (is_named(name, "DeoptimizationBlob") || is_named(name, "UncommonTrapBlob")) {
    return (code){.kind = CODE_DEOPTIMISER};
  } else if (frame_words < 2) {
    return (code){.kind = is_named(name, "StubRoutines (continuation") ? CODE_BARRIER : CODE_UNKNOWN};
  } else if (is_named(name, "native nmethod")) {
    return (code){CODE_NATIVE, frame_words, int_at(blob + at.compile_id)};
  }
  return (code){CODE_STUB, frame_words, 0};
}

word code_bytecodes(word method) {
  return word_at(method + at.const_method, 0) + at.const_method_bytes;
}

/*
 * A redefinition frees methods, and others get their addresses. So this takes in the method's class
 * and number, and the tables behind its code, which begin with its lines.
 */
static uint64_t describe_method(word method) {
  word fixed = word_at(method + at.const_method, 0);
  word holder = word_at(word_at(fixed + at.pool, 0) + at.holder, 0);
  uint64_t hash = hash_mix(holder, *(const uint16_t *)(fixed + at.method_number));
  word tables = code_bytecodes(method) + *(const uint16_t *)(fixed + at.code_bytes);
  word end = fixed + (word)int_at(fixed + at.const_words) * sizeof(word);
  for (word next = tables; next < end && next < tables + MAX_TABLE_BYTES;) {
    /* The first word begins with bytecodes, which the interpreter rewrites. */
    word skipped = next % sizeof(word);
    hash = hash_mix(hash, word_at(next - skipped, 0) >> 8 * skipped);
    next += sizeof(word) - skipped;
  }
  return hash;
}

uint64_t code_finish(JNIEnv *jni, const trail *walked) {
  uint64_t hash = walked->hash;
  for (int i = 0; i < walked->method_count; i++) {
    hash = hash_mix(hash, describe_method(walked->methods[i]));
  }
  /* Classes too get the addresses of others, but only after those have been counted here. */
  return hash_mix(hash, (uint64_t)unloaded_classes(jni, NULL));
}

static bool locate_fields(JNIEnv *jni) {
  at.block_bytes = vm_size(jni, "HeapBlock");
  at.block_used = vm_offset(jni, "HeapBlock::Header", "_used");
  at.blob_name = vm_offset(jni, "CodeBlob", "_name");
  at.frame_words = vm_offset(jni, "CodeBlob", "_frame_size");
  at.stubs = vm_offset(jni, "nmethod", "_stub_offset");
  at.compile_id = vm_offset(jni, "nmethod", "_compile_id");
  at.const_method = vm_offset(jni, "Method", "_constMethod");
  at.const_method_bytes = vm_size(jni, "ConstMethod");
  at.const_words = vm_offset(jni, "ConstMethod", "_constMethod_size");
  at.code_bytes = vm_offset(jni, "ConstMethod", "_code_size");
  at.method_number = vm_offset(jni, "ConstMethod", "_method_idnum");
  at.pool = vm_offset(jni, "ConstMethod", "_constants");
  at.holder = vm_offset(jni, "ConstantPool", "_pool_holder");
  return (at.block_bytes | at.block_used | at.blob_name | at.frame_words | at.stubs |
          at.compile_id | at.const_method | at.const_method_bytes | at.const_words |
          at.code_bytes | at.method_number | at.pool | at.holder) >= 0;
}

static bool locate_interpreter(JNIEnv *jni) {
  int64_t call_stub = vm_static_address(jni, "StubRoutines", "_call_stub_return_address");
  int64_t queue = vm_static_address(jni, "AbstractInterpreter", "_code");
  int64_t buffer = vm_offset(jni, "StubQueue", "_stub_buffer");
  int64_t limit = vm_offset(jni, "StubQueue", "_buffer_limit");
  if ((call_stub | queue | buffer | limit) < 0 || word_at(queue, 0) == 0) {
    return false;
  }
  call_stub_return = word_at(call_stub, 0);
  interpreter_low = word_at(word_at(queue, 0) + buffer, 0);
  interpreter_high = interpreter_low + (word)int_at(word_at(queue, 0) + limit);
  return true;
}

static bool locate_code_heaps(JNIEnv *jni) {
  int64_t list = vm_static_address(jni, "CodeCache", "_heaps");
  int64_t length = vm_offset(jni, "GrowableArrayBase", "_len");
  int64_t items = vm_offset(jni, "GrowableArray<int>", "_data");
  int64_t memory = vm_offset(jni, "CodeHeap", "_memory");
  int64_t map = vm_offset(jni, "CodeHeap", "_segmap");
  int64_t shift = vm_offset(jni, "CodeHeap", "_log2_segment_size");
  int64_t low = vm_offset(jni, "VirtualSpace", "_low");
  int64_t high = vm_offset(jni, "VirtualSpace", "_high");
  if ((list | length | items | memory | map | shift | low | high) < 0) {
    return false;
  }
  heap_count = int_at(word_at(list, 0) + length);
  for (int i = 0; i < heap_count && i < MAX_CODE_HEAPS; i++) {
    word heap = word_at(word_at(word_at(list, 0) + items, 0), i);
    heaps[i] = (code_heap){word_at(heap + memory + low, 0), word_at(heap + map + low, 0),
                           (const volatile word *)(heap + memory + high), int_at(heap + shift)};
  }
  return heap_count <= MAX_CODE_HEAPS;
}

bool code_locate(JNIEnv *jni) {
  return locate_fields(jni) && locate_interpreter(jni) && locate_code_heaps(jni);
}

bool code_locate_unloading(const char *management_library) {
  unloaded_classes = (jlong(*)(JNIEnv *, jobject))platform_symbol_in_file(
      management_library, "Java_sun_management_VMManagementImpl_getUnloadedClassCount");
  return unloaded_classes != NULL;
}
