/* Notes an OutOfMemoryError where it is thrown. Shortages.java documents the native methods. */
#ifndef STATMEM_SHORTAGES_H
#define STATMEM_SHORTAGES_H

#include <jvmti.h>

/* It needs neither heap nor metaspace. The environment has been through frame_text_prepare. */
void shortages_note(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const char *description,
                    const void *callers_stack);

#endif
