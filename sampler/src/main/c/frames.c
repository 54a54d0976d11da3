#include "frames.h"

#include <stdatomic.h>
#include <stddef.h>

#include "chunks.h"
#include "code.h"
#include "vm_tables.h"

#define PROOF_FRAMES 64
#define LAST_KNOWN_JDK 25

/* Offsets into HotSpot's types. All that follows is written once, before it is used. */
static struct {
  int64_t environment, stack_base, anchor, anchor_sp, anchor_fp, anchor_pc, wrapper_anchor;
} at;
static jfieldID native_thread_field;
static bool chunks_readable;
static _Atomic bool located;

typedef struct {
  word sp, fp, pc;
  bool anchored;  /* It has called out of Java. Only such a frame is a stub's or a native method's. */
  word low, high; /* the part of the thread's stack that is still to be walked */
} frame;

typedef enum { GOES_ON, AT_FIRST_FRAME, AT_CONTINUATION, AT_BARRIER, NOT_UNDERSTOOD } progress;

static bool on_stack(const frame *self, word address, int first_index, int last_index) {
  return address % sizeof(word) == 0 && address < self->high &&
         address >= self->low + (word)-first_index * sizeof(word) &&
         address + (word)last_index * sizeof(word) < self->high;
}

static progress enter_anchor(frame *self, word anchor) {
  self->sp = word_at(anchor + at.anchor_sp, 0);
  self->fp = word_at(anchor + at.anchor_fp, 0);
  self->pc = word_at(anchor + at.anchor_pc, 0);
  self->anchored = true;
  if (!on_stack(self, self->sp, -1, 0)) {
    return self->sp == 0 ? AT_FIRST_FRAME : NOT_UNDERSTOOD;
  }
  self->pc = self->pc != 0 ? self->pc : word_at(self->sp, -1);
  return GOES_ON;
}

/* Steps over the place where C has called Java, to the Java frame that called C. */
static progress leave_entry(frame *self) {
  if (!on_stack(self, self->fp, CALL_WRAPPER, 0)) {
    return NOT_UNDERSTOOD;
  }
  word anchor = word_at(self->fp, CALL_WRAPPER) + at.wrapper_anchor;
  self->low = self->fp;
  return on_stack(self, anchor, 0, 2) ? enter_anchor(self, anchor) : NOT_UNDERSTOOD;
}

static progress leave_interpreted(frame *self, trail *walked) {
  word fp = self->fp;
  if (!on_stack(self, fp, BYTECODE_POINTER, RETURN_ADDRESS)) {
    return NOT_UNDERSTOOD;
  }
  trail_add_interpreted(walked, word_at(fp, METHOD), word_at(fp, BYTECODE_POINTER));
  *self = (frame){word_at(fp, CALLER_SP), word_at(fp, CALLER_FP), word_at(fp, RETURN_ADDRESS),
                  .low = fp, .high = self->high};
  return GOES_ON;
}

static progress leave_sized(frame *self, trail *walked, code found) {
  word sp = self->sp + (word)found.frame_words * sizeof(word);
  if (!on_stack(self, sp, -2, 0)) {
    return NOT_UNDERSTOOD;
  }
  trail_add_code(walked, self->pc, found);
  *self = (frame){sp, word_at(sp, -2), word_at(sp, -1), .low = sp - 2 * sizeof(word),
                  .high = self->high};
  return GOES_ON;
}

static progress leave(frame *self, trail *walked, code found) {
  switch (found.kind) {
    case CODE_COMPILED:
      return leave_sized(self, walked, found);
    case CODE_INTERPRETER:
      return leave_interpreted(self, walked);
    case CODE_ENTRY:
      return leave_entry(self);
    case CODE_STUB:
      return self->anchored ? leave_sized(self, walked, found) : NOT_UNDERSTOOD;
    case CODE_NATIVE:
      /* One native method calls Java without an anchor: the one that enters a continuation. */
      return self->anchored ? leave_sized(self, walked, found) : AT_CONTINUATION;
    case CODE_BARRIER:
      return self->anchored ? NOT_UNDERSTOOD : AT_BARRIER;
    default:
      return NOT_UNDERSTOOD;
  }
}

static progress enter_thread(JNIEnv *jni, frame *self) {
  word thread = (word)jni - at.environment;
  self->low = (word)self;
  self->high = word_at(thread + at.stack_base, 0);
  return enter_anchor(self, thread + at.anchor);
}

static progress begin(JNIEnv *jni, frame *self, trail *walked) {
  walked->hash = 1;
  walked->frames = walked->method_count = 0;
  return enter_thread(jni, self);
}

bool frames_deoptimising(JNIEnv *jni) {
  frame top;
  return located && enter_thread(jni, &top) == GOES_ON && code_at(top.pc).kind == CODE_DEOPTIMISER;
}

uint64_t frames_hash(JNIEnv *jni, jthread current) {
  frame next;
  trail walked;
  progress state = begin(jni, &next, &walked);
  word last_pc = 0;
  code found = {.kind = CODE_UNKNOWN};
  while (state == GOES_ON && walked.frames < MAX_FRAMES) {
    /* A recursion returns to one place again and again. */
    found = next.pc == last_pc ? found : code_at(next.pc);
    last_pc = next.pc;
    state = leave(&next, &walked, found);
  }
  /* Only a virtual thread's stack ends with its continuation. It has no native thread. */
  bool whole = state == AT_FIRST_FRAME ||
               ((state == AT_CONTINUATION || (state == AT_BARRIER && chunks_readable)) &&
                (*jni)->GetLongField(jni, current, native_thread_field) == 0 &&
                (state == AT_CONTINUATION || chunks_walk(jni, current, &walked)));
  return whole ? code_finish(jni, &walked) : 0;
}

static bool locate_anchors(JNIEnv *jni, jthread current) {
  at.environment = vm_environment_offset(jni, current);
  at.stack_base = vm_offset(jni, "JavaThread", "_stack_base");
  at.anchor = vm_offset(jni, "JavaThread", "_anchor");
  at.anchor_sp = vm_offset(jni, "JavaFrameAnchor", "_last_Java_sp");
  at.anchor_fp = vm_offset(jni, "JavaFrameAnchor", "_last_Java_fp");
  at.anchor_pc = vm_offset(jni, "JavaFrameAnchor", "_last_Java_pc");
  at.wrapper_anchor = vm_offset(jni, "JavaCallWrapper", "_anchor");
  return (at.environment | at.stack_base | at.anchor | at.anchor_sp | at.anchor_fp | at.anchor_pc |
          at.wrapper_anchor) >= 0;
}

bool frames_locate(JNIEnv *jni, jvmtiEnv *jvmti, jthread current) {
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  located = located ||
            ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR <= LAST_KNOWN_JDK &&
             locate_anchors(jni, current) && code_locate(jni));
  return located;
}

/* The walk must reach the thread's first frame, and meet the JVM's bytecodes in the JVM's order. */
static bool agrees_with_jvm(JNIEnv *jni, jvmtiEnv *jvmti) {
  jvmtiFrameInfo frames[PROOF_FRAMES];
  word pointers[PROOF_FRAMES];
  frame next;
  trail walked;
  progress state = begin(jni, &next, &walked);
  while (state == GOES_ON && walked.frames < PROOF_FRAMES) {
    word fp = next.fp;
    int earlier = walked.method_count;
    state = leave(&next, &walked, code_at(next.pc));
    pointers[earlier] = walked.method_count > earlier ? word_at(fp, BYTECODE_POINTER) : 0;
  }
  jint count;
  if (state != AT_FIRST_FRAME ||
      (*jvmti)->GetStackTrace(jvmti, NULL, 0, PROOF_FRAMES, frames, &count) != JVMTI_ERROR_NONE) {
    return false;
  }
  int met = 0;
  for (int i = 0; i < count && met < walked.method_count; i++) {
    word first = code_bytecodes(walked.methods[met]);
    /* A native method has no bytecodes, and its location is -1. */
    met += frames[i].location < 0 ? pointers[met] == 0 || pointers[met] == first
                                  : pointers[met] == first + (word)frames[i].location;
  }
  return met == walked.method_count;
}

bool frames_prove(JNIEnv *jni, jvmtiEnv *jvmti, jthread current, const char *management_library,
                  bool reads_chunks) {
  if (!frames_locate(jni, jvmti, current) || !code_locate_unloading(management_library)) {
    return false;
  }
  native_thread_field = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, current), "eetop", "J");
  chunks_readable = reads_chunks && chunks_locate(jni);
  return agrees_with_jvm(jni, jvmti);
}
