#include "chunks.h"

#include <stdatomic.h>
#include <stddef.h>

#include "vm_tables.h"

#define CHUNK_TYPE "Ljdk/internal/vm/StackChunk;"

/* A return address and a frame pointer lie below each frame's stack pointer. */
#define LINK_WORDS 2

/* Where a Class has its type, and that the size of its instances. Written by chunks_locate. */
static int64_t class_type_at, layout_at;

/* Looking at the JDK's classes would initialise them, so the first walk that needs them does it. */
static struct {
  jfieldID continuation, tail, parent, sp, bottom, size;
  int64_t stack_at;
} chunk;
enum { UNTRIED, TRIED, READABLE };
static _Atomic int state;

/* HotSpot's id of an instance's field is its offset with two bits of flags. */
static jfieldID field_at(int64_t offset) { return (jfieldID)(offset << 2 | 2); }

static int64_t offset_of(jfieldID field) { return (intptr_t)field >> 2; }

bool chunks_locate(JNIEnv *jni) {
  int64_t offset_address = vm_static_address(jni, "java_lang_Class", "_klass_offset");
  layout_at = vm_offset(jni, "Klass", "_layout_helper");
  class_type_at = offset_address < 0 ? -1 : *(const int32_t *)offset_address;
  return (class_type_at | layout_at) >= 0;
}

static jfieldID field_of(JNIEnv *jni, jobject object, const char *name, const char *type) {
  jfieldID field =
      object == NULL ? NULL : (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, object), name, type);
  (*jni)->ExceptionClear(jni);
  return field;
}

static jobject value_of(JNIEnv *jni, jobject object, jfieldID field) {
  return field == NULL ? NULL : (*jni)->GetObjectField(jni, object, field);
}

static bool find_fields(JNIEnv *jni, jobject current) {
  chunk.continuation = field_of(jni, current, "cont", "Ljdk/internal/vm/Continuation;");
  jobject continuation = value_of(jni, current, chunk.continuation);
  chunk.tail = field_of(jni, continuation, "tail", CHUNK_TYPE);
  jobject tail = value_of(jni, continuation, chunk.tail);
  chunk.parent = field_of(jni, tail, "parent", CHUNK_TYPE);
  chunk.size = field_of(jni, tail, "size", "I");
  chunk.sp = field_of(jni, tail, "sp", "I");
  chunk.bottom = field_of(jni, tail, "bottom", "I");
  if (!chunk.parent || !chunk.size || !chunk.sp || !chunk.bottom ||
      chunk.bottom != field_at(offset_of(chunk.sp) + (int64_t)sizeof(jint))) {
    return false;
  }
  /* The frames follow the fields. The lowest bit of that size is a flag. */
  jlong type = (*jni)->GetLongField(jni, (*jni)->GetObjectClass(jni, tail), field_at(class_type_at));
  chunk.stack_at = *(const int32_t *)(type + layout_at) & ~1;
  return chunk.stack_at > offset_of(chunk.bottom);
}

typedef struct {
  JNIEnv *jni;
  jobject object;
  int64_t words;
} reader;

/* Returns 0 for a word outside the chunk, which no frame survives. */
static int64_t read_word(const reader *from, int64_t index) {
  return index < 0 || index >= from->words
             ? 0
             : (*from->jni)
                   ->GetLongField(from->jni, from->object,
                                  field_at(chunk.stack_at + index * (int64_t)sizeof(word)));
}

/* A frame's pointers into the chunk are relative to where they, or the frame, stand. */
static bool walk_chunk(JNIEnv *jni, jobject object, trail *walked) {
  reader from = {jni, object, (*jni)->GetIntField(jni, object, chunk.size)};
  int64_t bottom = (*jni)->GetIntField(jni, object, chunk.bottom);
  /* An interpreted callee has grown its caller's frame from the second of these to the first. */
  int64_t sp = (*jni)->GetIntField(jni, object, chunk.sp), own_sp = sp;
  while (sp < bottom) {
    word pc = (word)read_word(&from, sp - RETURN_ADDRESS);
    code found = walked->frames < MAX_FRAMES ? code_at(pc) : (code){.kind = CODE_UNKNOWN};
    if (found.kind == CODE_COMPILED) {
      trail_add_code(walked, pc, found);
      own_sp += found.frame_words;
      sp = own_sp >= bottom - LINK_WORDS ? bottom : own_sp;
    } else if (found.kind == CODE_INTERPRETER) {
      int64_t fp = sp - LINK_WORDS + read_word(&from, sp - LINK_WORDS);
      if (fp + BYTECODE_POINTER < sp || fp >= from.words) {
        return false;
      }
      trail_add_interpreted(walked, (word)read_word(&from, fp + METHOD),
                            (word)read_word(&from, fp + BYTECODE_POINTER));
      own_sp = fp + read_word(&from, fp + CALLER_SP);
      sp = fp + read_word(&from, fp + LOCALS) + 1 >= bottom ? bottom : fp + LINK_WORDS;
    } else {
      return false;
    }
  }
  return true;
}

bool chunks_walk(JNIEnv *jni, jobject current, trail *walked) {
  if (state == UNTRIED && atomic_compare_exchange_strong(&state, &(int){UNTRIED}, TRIED) &&
      find_fields(jni, current)) {
    state = READABLE;
  }
  if (state != READABLE) {
    return false;
  }
  jobject continuation = (*jni)->GetObjectField(jni, current, chunk.continuation);
  int frames = walked->frames;
  /* The JVM drops these local references when the callback or the native method returns. */
  for (jobject next = (*jni)->GetObjectField(jni, continuation, chunk.tail); next != NULL;
       next = (*jni)->GetObjectField(jni, next, chunk.parent)) {
    if (!walk_chunk(jni, next, walked)) {
      return false;
    }
  }
  return walked->frames > frames;
}
