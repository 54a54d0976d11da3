/*
 * The frames that a running virtual thread has left in the heap, in objects called chunks. The
 * collector may move those, so each word is read through JNI, as if it were a field.
 */
#ifndef STATMEM_CHUNKS_H
#define STATMEM_CHUNKS_H

#include "code.h"

/* chunks_walk may be called only after this has returned true, and not under -Xcheck:jni. */
bool chunks_locate(JNIEnv *jni);

/* Adds the current virtual thread's frames, and returns false if one is not understood. */
bool chunks_walk(JNIEnv *jni, jobject current, trail *walked);

#endif
