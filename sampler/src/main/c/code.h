/* What a return address belongs to, and the trail of frames that a walk leaves. */
#ifndef STATMEM_CODE_H
#define STATMEM_CODE_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* A deeper stack is left to the JVM, which stops at its own limit. */
#define MAX_FRAMES 1024

typedef uintptr_t word;

/* Words from the frame pointer of an interpreted frame, and of a call from C. */
enum { RETURN_ADDRESS = 1, CALLER_FP = 0, CALLER_SP = -1, METHOD = -3 };
#ifdef __aarch64__
enum { LOCALS = -8, BYTECODE_POINTER = -9, CALL_WRAPPER = -8 };
#else
enum { LOCALS = -7, BYTECODE_POINTER = -8, CALL_WRAPPER = -6 };
#endif

typedef enum {
  CODE_UNKNOWN,
  CODE_INTERPRETER,
  CODE_ENTRY, /* where C calls Java */
  CODE_COMPILED,
  CODE_NATIVE,  /* the wrapper of a native method */
  CODE_STUB,    /* the JVM's own, with a frame */
  CODE_DEOPTIMISER,
  CODE_BARRIER, /* a virtual thread's way back to the frames that it has left in the heap */
} code_kind;

typedef struct {
  code_kind kind;
  int32_t frame_words; /* of the three kinds that have a fixed size */
  int32_t compile_id;  /* An address may be used again for other code, but this never is. */
} code;

typedef struct {
  uint64_t hash;
  int frames, method_count;
  word methods[MAX_FRAMES]; /* of the interpreted frames */
} trail;

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
  uint64_t mixed = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return mixed ^ (mixed >> 29);
}

/* Volatile, since another thread may deoptimise our frames while we run in native code. */
static inline word word_at(word address, int index) {
  return ((const volatile word *)address)[index];
}

/* A walk adds at most MAX_FRAMES frames. */
static inline void trail_add_code(trail *self, word pc, code found) {
  self->hash = hash_mix(hash_mix(self->hash, pc), (uint64_t)found.compile_id);
  self->frames++;
}

static inline void trail_add_interpreted(trail *self, word method, word bytecode_pointer) {
  self->hash = hash_mix(self->hash, bytecode_pointer);
  self->methods[self->method_count++] = method;
  self->frames++;
}

/* Finds the offsets. The others may be called only after it has returned true. */
bool code_locate(JNIEnv *jni);

/* Finds the count of unloaded classes, which code_finish needs too. */
bool code_locate_unloading(const char *management_library);

/* Takes the return address of one of this thread's frames, whose code is never freed. */
code code_at(word pc);

/* Returns where an interpreted method's bytecodes begin. */
word code_bytecodes(word method);

/* Returns the hash of a whole walk. Only this reads outside the stack and the code cache. */
uint64_t code_finish(JNIEnv *jni, const trail *walked);

#endif
