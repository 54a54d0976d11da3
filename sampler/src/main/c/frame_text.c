#include "frame_text.h"

#include <stdio.h>

void frame_text_prepare(jvmtiEnv *jvmti) {
  jvmtiCapabilities wanted = {.can_get_source_file_name = 1, .can_get_line_numbers = 1};
  (*jvmti)->AddCapabilities(jvmti, &wanted);
}

static int line_of(jvmtiEnv *jvmti, jvmtiFrameInfo frame) {
  jint count = 0;
  jvmtiLineNumberEntry *lines = NULL, best = {-1, 0};
  (*jvmti)->GetLineNumberTable(jvmti, frame.method, &count, &lines);
  for (jint i = 0; i < count; i++) {
    if (lines[i].start_location <= frame.location && lines[i].start_location > best.start_location) {
      best = lines[i];
    }
  }
  (*jvmti)->Deallocate(jvmti, (void *)lines);
  return best.line_number;
}

void frame_text(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count, char *text,
                size_t room) {
  *text = 0;
  for (jint i = 0; i < count; i++) {
    jclass owner;
    char *type = NULL, *method = NULL, *file = NULL;
    /* A class that has been unloaded since is left out. */
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frames[i].method, &owner) != JVMTI_ERROR_NONE) {
      continue;
    }
    (*jvmti)->GetClassSignature(jvmti, owner, &type, NULL);
    (*jvmti)->GetMethodName(jvmti, frames[i].method, &method, NULL, NULL);
    (*jvmti)->GetSourceFileName(jvmti, owner, &file);
    size_t length = type == NULL || method == NULL
                        ? 0
                        : (size_t)snprintf(text, room, "%s\t%s\t%s\t%d\n", type, method,
                                           file == NULL ? "" : file, line_of(jvmti, frames[i]));
    if (length < room) {
      text += length;
      room -= length;
    } else {
      count = 0;
    }
    *text = 0;
    (*jvmti)->Deallocate(jvmti, (void *)type);
    (*jvmti)->Deallocate(jvmti, (void *)method);
    (*jvmti)->Deallocate(jvmti, (void *)file);
    (*jni)->DeleteLocalRef(jni, owner);
  }
}
