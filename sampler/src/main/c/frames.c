#include "frames.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "platform.h"
#include "vm_tables.h"

/* A deeper stack is left to the JVM, which stops at its own limit. */
#define MAX_FRAMES 1024
#define MAX_CODE_HEAPS 4
#define FREE_SEGMENT 0xff
#define MAX_TABLE_BYTES 512
#define PROOF_FRAMES 64

/* Words from a frame pointer on x86-64. */
enum {
  RETURN_ADDRESS = 1,
  CALLER_FP = 0,
  CALLER_SP = -1,
  METHOD = -3,
  CALL_WRAPPER = -6,
  BYTECODE_POINTER = -8
};

typedef uintptr_t word;

typedef struct {
  word low, map;
  const volatile word *high; /* It rises as the JVM commits more. */
  int32_t segment_shift;
} code_heap;

/* Offsets into HotSpot's types. All that follows is written by frames_prove. */
static struct {
  int64_t environment, stack_base, anchor, anchor_sp, anchor_fp, anchor_pc, wrapper_anchor;
  int64_t block_bytes, blob_name, frame_words, stubs, compile_id;
  int64_t const_method, const_method_bytes, const_words, code_bytes, method_number, pool, holder;
} at;

static word interpreter_low, interpreter_high, call_stub_return;
static code_heap heaps[MAX_CODE_HEAPS];
static int32_t heap_count;
static jfieldID native_thread_field;
static jlong (*unloaded_classes)(JNIEnv *, jobject);

/* The JVM's own string "nmethod", once a walk has met it. */
static _Atomic word compiled_name;

typedef struct {
  word sp, fp, pc;
  bool anchored; /* It has called out of Java. Only such a frame is a stub's or a native method's. */
} frame;

typedef struct {
  word low, high; /* the part of the thread's stack that is still to be walked */
  uint64_t hash;
  int interpreted_count;
  word interpreted[MAX_FRAMES]; /* their frame pointers */
} walk;

typedef enum { GOES_ON, AT_FIRST_FRAME, AT_CONTINUATION, NOT_UNDERSTOOD } progress;

/* Volatile, since another thread may deoptimise our frames while we run in native code. */
static word word_at(word address, int index) { return ((const volatile word *)address)[index]; }

static int32_t int_at(word address) { return *(const int32_t *)address; }

static bool on_stack(const walk *self, word address, int first_index, int last_index) {
  return address % sizeof(word) == 0 && address < self->high &&
         address >= self->low + (word)-first_index * sizeof(word) &&
         address + (word)last_index * sizeof(word) < self->high;
}

/* Returns the code that holds an address, or 0. Code that has a frame is never freed. */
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
      return heap->low + (segment << heap->segment_shift) + at.block_bytes;
    }
  }
  return 0;
}

static progress enter_anchor(walk *self, frame *next, word anchor) {
  *next = (frame){word_at(anchor + at.anchor_sp, 0), word_at(anchor + at.anchor_fp, 0),
                  word_at(anchor + at.anchor_pc, 0), .anchored = true};
  if (next->sp == 0) {
    return AT_FIRST_FRAME;
  }
  if (!on_stack(self, next->sp, -1, 0)) {
    return NOT_UNDERSTOOD;
  }
  next->pc = next->pc != 0 ? next->pc : word_at(next->sp, -1);
  return GOES_ON;
}

/* Steps over the place where C has called Java, to the Java frame that called C. */
static progress leave_entry(walk *self, frame *current) {
  if (!on_stack(self, current->fp, CALL_WRAPPER, 0)) {
    return NOT_UNDERSTOOD;
  }
  word anchor = word_at(current->fp, CALL_WRAPPER) + at.wrapper_anchor;
  self->low = current->fp;
  return on_stack(self, anchor, 0, 2) ? enter_anchor(self, current, anchor) : NOT_UNDERSTOOD;
}

static progress leave_interpreted(walk *self, frame *current) {
  word fp = current->fp;
  if (!on_stack(self, fp, BYTECODE_POINTER, RETURN_ADDRESS)) {
    return NOT_UNDERSTOOD;
  }
  self->interpreted[self->interpreted_count++] = fp;
  self->hash = frames_mix(self->hash, word_at(fp, BYTECODE_POINTER));
  self->low = fp;
  *current = (frame){word_at(fp, CALLER_SP), word_at(fp, CALLER_FP), word_at(fp, RETURN_ADDRESS),
                     .anchored = false};
  return GOES_ON;
}

static bool is_compiled_method(word name) {
  if (name != atomic_load_explicit(&compiled_name, memory_order_relaxed)) {
    if (strcmp((const char *)name, "nmethod") != 0) {
      return false;
    }
    atomic_store_explicit(&compiled_name, name, memory_order_relaxed);
  }
  return true;
}

static progress leave_compiled(walk *self, frame *current) {
  word pc = current->pc;
  word blob = blob_at(pc);
  if (blob == 0) {
    return NOT_UNDERSTOOD;
  }
  word name = word_at(blob + at.blob_name, 0);
  bool compiled = is_compiled_method(name);
  bool native = !compiled && strcmp((const char *)name, "native nmethod") == 0;
  if (!compiled && !current->anchored) {
    /* One native method calls Java without an anchor: the one that enters a continuation. */
    return native ? AT_CONTINUATION : NOT_UNDERSTOOD;
  }
  int32_t frame_words = int_at(blob + at.frame_words);
  /* A frame that is being deoptimised returns into its method's stubs. */
  if (frame_words < 2 || (compiled && pc >= blob + (word)int_at(blob + at.stubs))) {
    return NOT_UNDERSTOOD;
  }
  /* The address may be used again for other code, but the compilation's number never is. */
  word compile_id = compiled || native ? (word)int_at(blob + at.compile_id) : 0;
  self->hash = frames_mix(frames_mix(self->hash, pc), compile_id);
  word sp = current->sp + (word)frame_words * sizeof(word);
  if (!on_stack(self, sp, -2, 0)) {
    return NOT_UNDERSTOOD;
  }
  self->low = sp - 2 * sizeof(word);
  *current = (frame){sp, word_at(sp, -2), word_at(sp, -1), .anchored = false};
  return GOES_ON;
}

static progress walk_stack(JNIEnv *jni, walk *self) {
  word thread = (word)jni - at.environment;
  self->low = (word)self;
  self->high = word_at(thread + at.stack_base, 0);
  self->hash = 1;
  self->interpreted_count = 0;
  frame current;
  progress state = enter_anchor(self, &current, thread + at.anchor);
  for (int count = 0; state == GOES_ON && count < MAX_FRAMES; count++) {
    if (current.pc >= interpreter_low && current.pc < interpreter_high) {
      state = leave_interpreted(self, &current);
    } else if (current.pc == call_stub_return) {
      state = leave_entry(self, &current);
    } else {
      state = leave_compiled(self, &current);
    }
  }
  return state;
}

static word const_method_of(word fp) { return word_at(word_at(fp, METHOD) + at.const_method, 0); }

/*
 * A redefinition frees methods, and others get their addresses. So this takes in the method's class
 * and number, and the tables behind its code, which begin with its lines.
 */
static uint64_t describe_method(word fp) {
  word method = const_method_of(fp);
  word holder = word_at(word_at(method + at.pool, 0) + at.holder, 0);
  uint64_t hash = frames_mix(holder, *(const uint16_t *)(method + at.method_number));
  word tables = method + at.const_method_bytes + *(const uint16_t *)(method + at.code_bytes);
  word end = method + (word)int_at(method + at.const_words) * sizeof(word);
  for (word next = tables; next < end && next < tables + MAX_TABLE_BYTES;) {
    /* The first word begins with bytecodes, which the interpreter rewrites. */
    word skipped = next % sizeof(word);
    hash = frames_mix(hash, word_at(next - skipped, 0) >> 8 * skipped);
    next += sizeof(word) - skipped;
  }
  return hash;
}

uint64_t frames_hash(JNIEnv *jni, jthread current) {
  walk self;
  progress end = walk_stack(jni, &self);
  /* Only a virtual thread's stack ends with its continuation. It has no native thread. */
  if (end != AT_FIRST_FRAME &&
      (end != AT_CONTINUATION || (*jni)->GetLongField(jni, current, native_thread_field) != 0)) {
    return 0;
  }
  /* Methods lie outside the stack and the code cache, so they are read only after a whole walk. */
  uint64_t hash = self.hash;
  for (int i = 0; i < self.interpreted_count; i++) {
    hash = frames_mix(hash, describe_method(self.interpreted[i]));
  }
  /* Classes too get the addresses of others, but only after those have been counted here. */
  return frames_mix(hash, (uint64_t)unloaded_classes(jni, NULL));
}

static bool locate_fields(JNIEnv *jni, jthread current) {
  at.environment = vm_environment_offset(jni, current);
  at.block_bytes = vm_size(jni, "HeapBlock");
  at.const_method_bytes = vm_size(jni, "ConstMethod");
  const struct {
    int64_t *offset;
    const char *type, *field;
  } fields[] = {
      {&at.stack_base, "JavaThread", "_stack_base"},
      {&at.anchor, "JavaThread", "_anchor"},
      {&at.anchor_sp, "JavaFrameAnchor", "_last_Java_sp"},
      {&at.anchor_fp, "JavaFrameAnchor", "_last_Java_fp"},
      {&at.anchor_pc, "JavaFrameAnchor", "_last_Java_pc"},
      {&at.wrapper_anchor, "JavaCallWrapper", "_anchor"},
      {&at.blob_name, "CodeBlob", "_name"},
      {&at.frame_words, "CodeBlob", "_frame_size"},
      {&at.stubs, "nmethod", "_stub_offset"},
      {&at.compile_id, "nmethod", "_compile_id"},
      {&at.const_method, "Method", "_constMethod"},
      {&at.const_words, "ConstMethod", "_constMethod_size"},
      {&at.code_bytes, "ConstMethod", "_code_size"},
      {&at.method_number, "ConstMethod", "_method_idnum"},
      {&at.pool, "ConstMethod", "_constants"},
      {&at.holder, "ConstantPool", "_pool_holder"},
  };
  bool found = (at.environment | at.block_bytes | at.const_method_bytes) >= 0;
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    *fields[i].offset = vm_offset(jni, fields[i].type, fields[i].field);
    found &= *fields[i].offset >= 0;
  }
  return found;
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

/* The walk must reach the thread's first frame, and meet the JVM's bytecodes in the JVM's order. */
static bool agrees_with_jvm(JNIEnv *jni, jvmtiEnv *jvmti) {
  walk self;
  jvmtiFrameInfo frames[PROOF_FRAMES];
  jint count;
  if (walk_stack(jni, &self) != AT_FIRST_FRAME ||
      (*jvmti)->GetStackTrace(jvmti, NULL, 0, PROOF_FRAMES, frames, &count) != JVMTI_ERROR_NONE) {
    return false;
  }
  int met = 0;
  for (int i = 0; i < count && met < self.interpreted_count; i++) {
    word fp = self.interpreted[met];
    word pointer = word_at(fp, BYTECODE_POINTER);
    word code = const_method_of(fp) + at.const_method_bytes;
    /* A native method has no bytecodes, and its location is -1. */
    met += frames[i].location < 0 ? pointer == 0 || pointer == code
                                  : pointer == code + (word)frames[i].location;
  }
  return met == self.interpreted_count;
}

bool frames_prove(JNIEnv *jni, jvmtiEnv *jvmti, jthread current, const char *management_library) {
  unloaded_classes = (jlong(*)(JNIEnv *, jobject))platform_symbol_in_file(
      management_library, "Java_sun_management_VMManagementImpl_getUnloadedClassCount");
  if (unloaded_classes == NULL || !locate_fields(jni, current) || !locate_interpreter(jni) ||
      !locate_code_heaps(jni)) {
    return false;
  }
  native_thread_field = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, current), "eetop", "J");
  return agrees_with_jvm(jni, jvmti);
}
